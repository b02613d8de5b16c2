import { attempt } from '../../../util/ignore.js';

/** JSON from a model's server, whose shape has not been checked. */
// biome-ignore lint/suspicious/noExplicitAny: a server can send any shape, so readers check what they use
export type UncheckedJson = any;

/** Parses JSON text, or returns undefined if it is not valid. */
export function tryParseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

export function stringOrEmpty(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The value without its null items if it is an array, and otherwise an empty array. */
export function arrayOrEmpty(value: unknown): UncheckedJson[] {
  return Array.isArray(value) ? value.filter((each) => each !== null) : [];
}

/** The text of a message's content, which is a string or a list of parts. */
export function textOfContent(content: unknown): string {
  const parts = arrayOrEmpty(content).map((part) => stringOrEmpty(part.type === 'text' ? part.text : part));
  return stringOrEmpty(content) + parts.join('');
}
