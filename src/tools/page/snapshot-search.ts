// Cuts a long snapshot into parts, and searches it for a query.
import type { ClippedText, PageSnapshot } from '../../core/snapshot.js';
import { jsonByteSize } from '../../util/text.js';

/** How much is shown before and after a match: lines, or characters where a line is long. */
const MATCH_CONTEXT = { lines: 2, characters: 300 };
const MAX_LINE_LENGTH = 1000;
const MAX_MATCHES = 1000;
/** The notation for struck, inserted, raised and lowered text. A query need not have it, so `H2O` finds `H_{2}O`. */
const MARK = String.raw`(?:~~|\+\+|[\^_]\{|\}){0,2}`;

/**
 * Cuts at most `size` bytes from `offset`, ending with a whole line or word if possible. `next` is the offset of the
 * rest.
 */
export function sliceTextPart(text: string, offset: number, size: number): { part: string; next?: number } {
  let part = text.slice(offset, offset + size);
  for (let bytes = jsonByteSize(part); bytes > size; bytes = jsonByteSize(part))
    part = part.slice(0, Math.floor((0.98 * part.length * size) / bytes));
  if (offset + part.length >= text.length) return { part };
  const ends = [part.lastIndexOf('\n'), part.lastIndexOf(' [e'), part.lastIndexOf(' ')];
  const end = ends.find((index) => index > part.length / 2);
  part = end ? part.slice(0, end + 1) : part.replace(/[\ud800-\udbff]$/, '');
  return { part, next: offset + part.length };
}

/**
 * Searches a snapshot's text, and words each match with its offset, its heading and the lines around it. The query is
 * looked for as a phrase, and failing that as words in one line. Where `text` is the whole form of `snapshot`, the
 * offsets are those of its short form.
 */
export function findQueryMatches(
  text: string,
  query: string,
  snapshot?: PageSnapshot,
): { count: number; places: string } {
  const words = query.trim().split(/\s+/);
  const patterns = words.map(
    (word) =>
      word
        .match(/\\*["[|]|\\+|./gsu)
        ?.map(characterPattern)
        .join(MARK) ?? '',
  );
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const lines = text.split('\n');
  let hits = Array.from(text.matchAll(new RegExp(patterns.join(`${MARK}\\s+${MARK}`), 'gi')), ({ index }) => index);
  if (!hits.length && words.length > 1) {
    const each = patterns.map((pattern) => new RegExp(pattern, 'i'));
    hits = lines.flatMap((line, row) =>
      each.every((word) => word.test(line)) ? (starts[row] ?? 0) + line.search(each[0] ?? '') : [],
    );
  }

  const places: { from: number; to: number; context: string[] }[] = [];
  let [row, heading, tableHead] = [-1, -1, -1];
  for (const hit of hits.slice(0, MAX_MATCHES)) {
    while ((starts[row + 1] ?? Infinity) <= hit) {
      const line = lines[++row] ?? '';
      if (/^#{1,6} /.test(line)) heading = row;
      if (!line.startsWith('|')) tableHead = -1;
      else if (lines[row + 1]?.startsWith('| ---')) tableHead = row;
    }
    const [lineStart, lineEnd] = [starts[row] ?? 0, (starts[row + 1] ?? text.length + 1) - 1];
    const isLong = lineEnd - lineStart > MAX_LINE_LENGTH;
    const earliest = (isLong ? hit : lineStart) - MATCH_CONTEXT.characters;
    const latest = (isLong ? hit + query.length : lineEnd) + MATCH_CONTEXT.characters;
    const from = Math.max(starts[row - MATCH_CONTEXT.lines] ?? 0, earliest);
    const to = Math.min((starts[row + MATCH_CONTEXT.lines + 1] ?? text.length + 1) - 1, latest);
    const last = places.at(-1);
    const context = [heading, tableHead].flatMap((above) =>
      above >= 0 && (starts[above] ?? 0) < from ? (lines[above]?.slice(0, MAX_LINE_LENGTH) ?? []) : [],
    );
    const { owner, wholeAt = 0, text: clipped = '' } = lastClipFrom(snapshot, hit + query.length) ?? {};
    if (owner && hit < wholeAt + clipped.length && !text.slice(from, to).includes(owner)) context.push(owner);
    if (last && from <= last.to + 1) last.to = Math.max(last.to, to);
    else places.push({ from, to, context });
  }
  const shown = places.map(({ from, to, context }) =>
    [
      `At offset ${shortOffsetOf(snapshot, from)}:`,
      ...context.map((line) => `${line}\n…`),
      text.slice(from, to).trim(),
    ].join('\n'),
  );
  if (hits.length > MAX_MATCHES) shown.push(`Only the first ${MAX_MATCHES} are shown. Narrow the query.`);
  return { count: hits.length, places: shown.join('\n\n') };
}

/** The pattern for one character of a query, with any backslashes before it. A snapshot doubles the backslashes in a quoted value, and may put one before a quote, a bracket or a bar. */
function characterPattern(character: string): string {
  return character.replace(/(\\*)(["[|])|\\+|['‘’]|[\^$.*+?()\]{}]/g, (found, backslashes: string, sign?: string) => {
    if (sign) return `\\\\{${backslashes.length},${2 * backslashes.length + 1}}${sign === '"' ? '["“”]' : `\\${sign}`}`;
    if (found.startsWith('\\')) return `\\\\{${found.length},${2 * found.length}}`;
    return "'‘’".includes(found) ? "['‘’]" : `\\${found}`;
  });
}

/** The last clip that begins at or before an offset of the whole form. */
function lastClipFrom(snapshot: PageSnapshot | undefined, offset: number): ClippedText | undefined {
  return snapshot?.clips.findLast(({ wholeAt }) => wholeAt <= offset);
}

/** An offset within clipped text gives the last character before the cut. */
function shortOffsetOf(snapshot: PageSnapshot | undefined, offset: number): number {
  const clip = lastClipFrom(snapshot, offset);
  if (!clip) return offset;
  const pastClip = offset - clip.wholeAt - clip.text.length;
  return pastClip < 0 ? Math.max(clip.at - 1, 0) : clip.at + pastClip;
}
