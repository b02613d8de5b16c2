// Model providers reject a request that has half of a surrogate pair in it, which any `slice` can produce.

/** Replaces escaped lone surrogates in JSON text with U+FFFD. Escaped backslashes and whole pairs stay. */
export function toWellFormedJson(json: string): string {
  if (!json.includes('\\ud')) return json;
  const escapes = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi;
  return json.replace(escapes, (escaped, half) => (half ? '\ufffd' : escaped));
}

/** Cuts text that is longer than `length`, and adds an ellipsis. It leaves no half of a surrogate pair. */
export function truncate(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** The start of a text, ending with a whole character. It is a copy, since a slice would keep the whole text in memory. */
export function copyPrefix(text: string, length: number): string {
  return structuredClone(text.slice(0, length).replace(/[\ud800-\udbff]$/, ''));
}

/** The size of a value's JSON, in UTF-8 bytes. */
export function jsonByteSize(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** Splits at whitespace, so that a long list of names can be written as one string. */
export function splitWords(text: string): string[] {
  return text.trim().split(/\s+/);
}
