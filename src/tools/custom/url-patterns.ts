// The `url_patterns` of a custom tool, in Kernel's syntax. Unlike the patterns of pagewire's flags, they need a scheme,
// a host and a path, and the port is part of the host.

/** The length of one URL pattern of a custom tool, in characters. */
export const MAX_URL_PATTERN_LENGTH = 2048;

export type UrlMatcher = (url: string) => boolean;

interface UrlParts {
  scheme: string;
  host: string;
  /** The path and the query. */
  rest: string;
}

const PATTERN = /^(https?|\*):\/\/(\*|(?:\*\.)?[^*/]+)(\/.*)$/s;

/** Returns a test for whether a URL matches any of the patterns. Throws if a pattern is malformed. */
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

/**
 * Matches a path against the literal pieces between its pattern's stars. It never backtracks, so a long URL can't stall
 * the process.
 */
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

/**
 * Hundreds of tools are matched against a tab's few URLs, so each URL is parsed once and kept until the next microtask.
 */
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
