import { attempt } from '../../../util/ignore.js';

// biome-ignore lint/suspicious/noExplicitAny: a server can send any shape, so readers check what they use
export type Wire = any;

export function parsed(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asList(value: unknown): Wire[] {
  return Array.isArray(value) ? value.filter((each) => each !== null) : [];
}

/** The text of a message's content, which is a string or a list of parts. */
export function textOfContent(content: unknown): string {
  const parts = asList(content).map((part) => asText(part.type === 'text' ? part.text : part));
  return asText(content) + parts.join('');
}
