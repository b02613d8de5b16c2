import { markClippedText } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';

/** Control characters, marks that reorder or hide text, and the glyphs of icon fonts. */
const INVISIBLE_CHARACTERS = /[^\P{Cc}\t\n]|[\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|\p{Co}/gu;

export function stripInvisible(text: string): string {
  return text.replace(INVISIBLE_CHARACTERS, '');
}

export function normalizeWhitespace(text: string): string {
  return stripInvisible(text).replace(/\s+/g, ' ').trim();
}

export function quoteAndClip(text: string, length: number): string {
  return JSON.stringify(truncate(text, length));
}

/** For a reading: its short form has the first `length` characters, and its whole form all of them. */
export function clipForSnapshot(text: string, length: number, encode = (part: string): string => part): string {
  if (text.length <= length) return encode(text);
  // A cut must part neither a surrogate pair nor text that looks like a reference, which is escaped later.
  const head = text.slice(0, length).replace(/(\[e?|[\ud800-\udbff])$/, '');
  return encode(head) + markClippedText('…', encode(text.slice(head.length)));
}

/** As `quoted`, for a reading. */
export function quoteForSnapshot(text: string, length: number): string {
  return `"${clipForSnapshot(text, length, (part) => JSON.stringify(part).slice(1, -1))}"`;
}

/** A name as people would type it: any case, plain quotes and dashes, and without a label's colon or star. */
export function normalizeName(text: string): string {
  const plain = normalizeWhitespace(text.normalize('NFKC'))
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐-―]/g, '-');
  return (plain.replace(/ ?[:*]( ?[:*])?$/, '') || plain).toLowerCase();
}
