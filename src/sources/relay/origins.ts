import { PagewireError } from '../../core/errors.js';
import { expandBarePort } from '../../util/bare-port.js';
import { originOf } from '../../util/origin.js';

/** Matches an http or https origin. A match is also safe to print as part of a shell command. */
export const PLAIN_ORIGIN = /^https?:\/\/([\w.-]+|\[[\da-f:]+\])(:\d+)?$/;
const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$)/i;

/** The origins of the pages that pagewire itself serves on a port, such as the playground. */
export function loopbackOrigins(port: number): string[] {
  return ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${port}`);
}

/** Parses an origin that the user typed: a URL, or a bare host, which means https except on loopback. */
export function parseOriginArgument(input: string): string {
  const text = expandBarePort(input.trim());
  const url = text.includes('://') ? text : `${LOOPBACK.test(text) ? 'http' : 'https'}://${text}`;
  const origin = text === 'null' ? '' : originOf(url);
  if (PLAIN_ORIGIN.test(origin)) return origin;
  throw new PagewireError(
    'invalid_input',
    'Name one http or https site, with no wildcard, such as https://example.com or localhost:3000.',
  );
}
