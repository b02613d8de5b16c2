import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { pathToFileURL } from 'node:url';
import { PagewireError } from '../../core/errors.js';

/** A colon and digits after a word are a port, as in localhost:3000, and make no scheme. */
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i;
const LOCAL_HOST = /^[^.]+$|\.(localhost|local|test|internal|lan)$/;

/** Reads a web address as people type it: `example.com` is https, `localhost:3000` is http. */
export function readUrl(typed: string): URL {
  const text = typed.trim();
  const hasScheme = SCHEME.test(text);
  const full = hasScheme ? text : `https://${text.replace(/^\/\//, '')}`;
  if (!URL.canParse(full) || (!hasScheme && /^(\/[^/]|[.\\~]|\S*\s)/.test(text.split(/(?<=.)[/?#]/)[0] ?? ''))) {
    throw new PagewireError(
      'invalid_input',
      `"${typed}" is not a web address. Write it like https://example.com or localhost:3000.`,
    );
  }
  const url = new URL(full);
  const isPlain = url.port || isIP(url.hostname) || LOCAL_HOST.test(url.hostname);
  return !hasScheme && isPlain && !/^[^/]*:443(\/|$)/.test(text) ? new URL(full.replace('https', 'http')) : url;
}

/** As `readUrl`, for what the user typed themselves, which may also be a local file. */
export function readUrlOrFile(typed: string): URL {
  const text = typed.trim();
  const isPath = /^(\.{1,2}[\\/]|\/[^/]|[a-z]:[\\/])|^[^/:]+\.x?html?$/i.test(text);
  // A folder named like a host, such as example.com, does not stand in for the host.
  if ((isPath || /\.x?html?$/i.test(text)) && existsSync(text)) return pathToFileURL(text);
  if (isPath) throw new PagewireError('invalid_input', `There is no file "${text}". Check the path, or give a URL.`);
  return readUrl(text);
}

/** Reads the address of a browser's debugging port, which may be the bare port. */
export function readEndpoint(typed: string): URL {
  const url = readUrl(/^\s*\d+\s*$/.test(typed) ? `127.0.0.1:${typed.trim()}` : typed);
  if (/^(http|ws)s?:$/.test(url.protocol)) return url;
  throw new PagewireError('invalid_input', `--cdp takes an http(s) or ws(s) URL, not ${url.protocol}`);
}
