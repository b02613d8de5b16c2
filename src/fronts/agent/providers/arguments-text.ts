import { findInexactNumbers, isObject } from '../../../util/json.js';
import { stringOrEmpty } from './unchecked-json.js';

/**
 * Some servers send a call's arguments as an object. A number in it that parsing the `event` has rounded gets its
 * digits back, so that the call is refused like any other with such a number.
 */
export function serializeArguments(given: unknown, event: string): string {
  if (!isObject(given)) return stringOrEmpty(given);
  const written = new Map<unknown, string>([...findInexactNumbers(event)].map((number) => [Number(number), number]));
  if (!written.size) return JSON.stringify(given);
  const marked = JSON.stringify(given, (_, value) => (written.has(value) ? `\0${written.get(value)}` : value));
  return marked.replace(/"\\u0000([\d.e+-]+)"/gi, '$1');
}
