// Providers refuse a request that holds half of a surrogate pair, which any `slice` can make.

/** Mends the escapes in JSON text. An escaped backslash and a whole pair are passed over. */
export function toWellFormedJson(json: string): string {
  if (!json.includes('\\ud')) return json;
  const escapes = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi;
  return json.replace(escapes, (escaped, half) => (half ? '\ufffd' : escaped));
}

export function truncate(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

export function jsonByteSize(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** Splits at whitespace, so that a long list of names can be written as one string. */
export function splitWords(text: string): string[] {
  return text.trim().split(/\s+/);
}
