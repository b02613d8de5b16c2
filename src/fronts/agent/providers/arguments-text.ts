import { findInexactNumbers, isObject } from '../../../util/json.js';
import { stringOrEmpty } from './unchecked-json.js';

/**
 * A tool call's arguments as JSON text, also from servers that send them as an object. A number that was rounded when
 * `event` was parsed gets its digits back, so that the call is refused like any other with an inexact number.
 */
export function serializeArguments(given: unknown, event: string): string {
  if (!isObject(given)) return stringOrEmpty(given);
  const written = new Map<unknown, string>([...findInexactNumbers(event)].map((number) => [Number(number), number]));
  if (!written.size) return JSON.stringify(given);
  const marked = JSON.stringify(given, (_, value) => (written.has(value) ? `\0${written.get(value)}` : value));
  return marked.replace(/"\\u0000([\d.e+-]+)"/gi, '$1');
}
