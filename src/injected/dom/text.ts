import { markClip } from '../../core/reading.js';
import { clip } from '../../util/text.js';

/** Control characters, marks that reorder or hide text, and the glyphs of icon fonts. */
const NO_TEXT = /[^\P{Cc}\t\n]|[\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|\p{Co}/gu;

export function cleaned(text: string): string {
  return text.replace(NO_TEXT, '');
}

export function oneLine(text: string): string {
  return cleaned(text).replace(/\s+/g, ' ').trim();
}

export function quoted(text: string, length: number): string {
  return JSON.stringify(clip(text, length));
}

/** For a reading: its short form has the first `length` characters, and its whole form all of them. */
export function clipped(text: string, length: number, encode = (part: string): string => part): string {
  if (text.length <= length) return encode(text);
  // A cut must part neither a surrogate pair nor text that looks like a reference, which is escaped later.
  const head = text.slice(0, length).replace(/(\[e?|[\ud800-\udbff])$/, '');
  return encode(head) + markClip('…', encode(text.slice(head.length)));
}

/** As `quoted`, for a reading. */
export function quotedInReading(text: string, length: number): string {
  return `"${clipped(text, length, (part) => JSON.stringify(part).slice(1, -1))}"`;
}

/** A name as people would type it: any case, plain quotes and dashes, and without a label's colon or star. */
export function comparable(text: string): string {
  const plain = oneLine(text.normalize('NFKC')).replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―]/g, '-');
  return (plain.replace(/ ?[:*]( ?[:*])?$/, '') || plain).toLowerCase();
}
