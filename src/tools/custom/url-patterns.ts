// Kernel's URL patterns. Unlike those of the flags, they leave no part out, and a host has its port in it.

/** In characters of a pattern. */
export const MAX_URL_PATTERN_LENGTH = 2048;

export type UrlMatcher = (url: string) => boolean;

interface UrlParts {
  scheme: string;
  host: string;
  /** The path and the query. */
  rest: string;
}

const PATTERN = /^(https?|\*):\/\/(\*|(?:\*\.)?[^*/]+)(\/.*)$/s;

/** Throws if a pattern is none. */
export function compileUrlPatterns(patterns: readonly unknown[]): UrlMatcher {
  const tests = patterns.map(compilePattern);
  return (url) => {
    const address = parseUrlCached(url);
    return address !== undefined && tests.some((test) => test(address));
  };
}

function compilePattern(pattern: unknown): (address: UrlParts) => boolean {
  if (typeof pattern === 'string' && pattern.length > MAX_URL_PATTERN_LENGTH)
    throw new RangeError(`a URL pattern is over ${MAX_URL_PATTERN_LENGTH} characters`);
  const [, scheme, typedHost, path] = (typeof pattern === 'string' && PATTERN.exec(pattern)) || [];
  if (!typedHost || !path) {
    const form = 'Write scheme, host and path, as in "https://*.example.com/*"';
    throw new TypeError(`${typeof pattern === 'string' ? `"${pattern}"` : 'an entry'} is not a URL pattern. ${form}`);
  }
  const host = typedHost.toLowerCase();
  const suffix = host.startsWith('*.') ? host.slice(1) : undefined;
  const pieces = path.split('*');
  return (address) =>
    (scheme === '*' || scheme === address.scheme) &&
    (suffix ? `.${address.host}`.endsWith(suffix) : host === '*' || host === address.host) &&
    matchesGlob(address.rest, pieces);
}

/** Each piece between two stars is taken at its first place and never tried again, so a long URL can't stall us. */
function matchesGlob(text: string, [first = '', ...pieces]: string[]): boolean {
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of pieces) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.length - last.length >= end && text.endsWith(last);
}

/** Hundreds of tools are asked about a tab's few addresses, so each is parsed once a turn. */
const parsed = new Map<string, UrlParts | undefined>();

function parseUrlCached(url: string): UrlParts | undefined {
  if (!parsed.size) queueMicrotask(() => parsed.clear());
  if (!parsed.has(url)) parsed.set(url, parse(url));
  return parsed.get(url);
}

function parse(url: string): UrlParts | undefined {
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return undefined;
  const { protocol, host, pathname, search } = new URL(url);
  return { scheme: protocol.slice(0, -1), host, rest: pathname + search };
}
