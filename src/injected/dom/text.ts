import { markClippedText } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';

/** Control characters, marks that reorder or hide text, and the glyphs of icon fonts. */
const INVISIBLE_CHARACTERS = /[^\P{Cc}\t\n]|[\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|\p{Co}/gu;

/** What most texts lack, and so need no normalizing: anything but ASCII, and white space but single spaces inside. */
const IRREGULAR = /[^ -~]|^ | $| {2}/;

/** Removes control characters, invisible formatting marks and icon-font glyphs from a page's text. */
export function stripInvisible(text: string): string {
  return /[^ -~\n]/.test(text) ? text.replace(INVISIBLE_CHARACTERS, '') : text;
}

/** Puts a page's text on one trimmed line, without invisible characters. */
export function normalizeWhitespace(text: string): string {
  return IRREGULAR.test(text) ? stripInvisible(text).replace(/\s+/g, ' ').trim() : text;
}

/** Shortens text to `length` characters and quotes it as a JSON string, for a message. */
export function quoteAndClip(text: string, length: number): string {
  return JSON.stringify(truncate(text, length));
}

/**
 * Clips text for a snapshot. The first `length` characters are shown, and the rest is marked so that it stays
 * searchable.
 */
export function clipForSnapshot(text: string, length: number, encode = (part: string): string => part): string {
  if (text.length <= length) return encode(text);
  // Never cut inside a surrogate pair, or inside text that looks like a reference, which is escaped later.
  const head = text.slice(0, length).replace(/(\[e?|[\ud800-\udbff])$/, '');
  return encode(head) + markClippedText('…', encode(text.slice(head.length)));
}

/** Quotes text for a snapshot, clipping it as `clipForSnapshot` does. */
export function quoteForSnapshot(text: string, length: number): string {
  return `"${clipForSnapshot(text, length, (part) => JSON.stringify(part).slice(1, -1))}"`;
}

/** Normalizes a name for comparison: lower case, ASCII quotes and dashes, and no trailing colon or asterisk. */
export function normalizeName(text: string): string {
  const plain = IRREGULAR.test(text)
    ? normalizeWhitespace(text.normalize('NFKC')).replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―]/g, '-')
    : text;
  return (plain.replace(/ ?[:*]( ?[:*])?$/, '') || plain).toLowerCase();
}
