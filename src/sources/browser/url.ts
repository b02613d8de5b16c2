import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { pathToFileURL } from 'node:url';
import { PagewireError } from '../../core/errors.js';
import { expandBarePort } from '../../util/bare-port.js';
import { expandHome } from '../../util/node/home.js';

/** A colon and digits after a word are a port, as in localhost:3000, and make no scheme. */
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i;
const PATH = /^(\.{1,2}[\\/]|\/[^/]|[a-z]:[\\/])|^[^/:]+\.x?html?$/i;
const LOCAL_HOST = /^[^.]+$|\.(localhost|local|test|internal|lan)$/;

/** Reads a web address as people type it: `example.com` is https, `localhost:3000` and `3000` are http. */
export function parseTypedUrl(typed: string): URL {
  const text = expandBarePort(typed.trim());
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

/** As `parseTypedUrl`, for what the user typed themselves, which may also be a local file, with a query or a fragment. */
export function parseTypedUrlOrFile(typed: string): URL {
  const text = expandHome(typed.trim());
  // A file's own name may hold "?" or "#", so the longest path comes first.
  const ends = [text.length, ...[...text.matchAll(/[?#]/g)].map(({ index }) => index).reverse()];
  const paths = ends.map((end) => text.slice(0, end));
  // A folder named like a host, such as example.com, does not stand in for the host.
  const file = paths.find((path) => (PATH.test(path) || /\.x?html?$/i.test(path)) && existsSync(path));
  if (file) return new URL(pathToFileURL(file).href + text.slice(file.length));
  const shortest = paths.at(-1) as string;
  if (PATH.test(shortest))
    throw new PagewireError('invalid_input', `There is no file "${shortest}". Check the path, or give a URL.`);
  return parseTypedUrl(text);
}

/** Reads the address of a browser's debugging port, which may be the bare port. */
export function parseCdpEndpoint(typed: string): URL {
  const url = parseTypedUrl(expandBarePort(typed, '127.0.0.1'));
  if (/^(http|ws)s?:$/.test(url.protocol)) return url;
  throw new PagewireError('invalid_input', `--cdp takes an http(s) or ws(s) URL, not ${url.protocol}`);
}
