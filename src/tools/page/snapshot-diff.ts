// What differs between two snapshots of one document.
import { diffArrays } from 'diff';
import { BEHIND_LAYERS, type PageSnapshot } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';

/** Past this many lines that came or went, comparing takes too long, and tells no more than the page itself. */
const MAX_EDITS = 1500;
const MAX_GONE_LINES = 12;
const MAX_GONE_LINE_LENGTH = 100;
const MAX_CONTEXT_LENGTH = 120;
const LONG_LINE = 600;
const MAX_CLIP_CHANGES = 8;
/** Of a change in clipped text, and of what stands on each side of it. */
const EXCERPT = { change: 240, around: 40 };

/**
 * Compares two snapshots by line. `changed` has each group of new lines, preceded by the line above it, and `gone` has
 * the lines that were removed, of which `isCut` says that some are only counted. Returns undefined where too much differs.
 */
export function diffSnapshotText(
  before: string,
  after: string,
): { changed: string[]; gone: string[]; isCut?: true } | undefined {
  const [old, now] = [linesOf(before), linesOf(after)];
  const runs = diffArrays(old, now, { maxEditLength: MAX_EDITS });
  if (!runs) return undefined;
  const [kept, references] = [new Set(now), new Set(referencesIn(after))];
  // A row that has moved to other elements has new references, and is still shown.
  const isOld = new Set(old);
  const redrawn = new Set(now.filter((line) => !isOld.has(line)).map(withoutReferences));
  const changed: string[] = [];
  const gone: string[] = [];
  let context = '';
  for (const [index, { added, removed, value }] of runs.entries()) {
    if (added) {
      const isSelfEvident = value.length === 1 && /^(- )?\[e\d+ \w+ "/.test(value[0] ?? '');
      changed.push(...(context && !isSelfEvident ? [`(after: ${context})`] : []), ...value);
      context = '';
    } else if (!removed) context = truncate(value.at(-1) ?? '', MAX_CONTEXT_LENGTH);
    else {
      // A line whose controls are all still there has only changed.
      const hasLeft = (line: string): boolean => {
        const own = referencesIn(line);
        if (!own.length) return !kept.has(line);
        return !own.every((each) => references.has(each)) && !redrawn.delete(withoutReferences(line));
      };
      const next = runs[index + 1];
      for (const line of withoutRewritten(value.filter(hasLeft), next?.added ? next.value : [])) gone.push(line);
    }
  }
  // What is behind a new dialog has not changed, so its heading would stand alone.
  if (changed.at(-1) === BEHIND_LAYERS) changed.pop();
  if (changed.at(-1)?.startsWith('(after: ')) changed.pop();
  // A reference that has gone must not be offered again.
  const reported = gone.slice(0, MAX_GONE_LINES).map((line) => truncate(withoutReferences(line), MAX_GONE_LINE_LENGTH));
  if (gone.length <= MAX_GONE_LINES) return { changed, gone: reported };
  return { changed, gone: [...reported, `… and ${gone.length - MAX_GONE_LINES} more lines`], isCut: true };
}

/**
 * The lines that have left, without those that `added` only rewrites: all of them where texts took the place of as many
 * texts, and otherwise those that differ in their numbers alone.
 */
function withoutRewritten(left: readonly string[], added: readonly string[]): string[] {
  const isText = (line: string): boolean => !referencesIn(line).length;
  if (left.length <= added.length && left.every(isText)) return [];
  const withoutNumbers = (line: string): string => line.replace(/\d[\d.,]*/g, '');
  const [before, after] = [left.map(withoutNumbers), new Set(added.map(withoutNumbers))];
  // Of several rows that differ only in their numbers, it is not known which has stayed.
  const isRewritten = (shape = ''): boolean => after.has(shape) && before.indexOf(shape) === before.lastIndexOf(shape);
  return left.filter((line, index) => !isText(line) || !isRewritten(before[index]));
}

/**
 * Compares the text that two snapshots cut short, with a line for each control or image in which it differs. Clipped
 * text that has come or gone usually shows in the short form too, so it is reported only with `isShortSame`.
 */
export function diffClippedText(before: PageSnapshot, after: PageSnapshot, isShortSame: boolean): string[] {
  const [old, now] = [clipsByOwner(before), clipsByOwner(after)];
  const owners = [...new Set([...now.keys(), ...old.keys()])].filter(
    (owner) => old.get(owner) !== now.get(owner) && (isShortSame || (old.has(owner) && now.has(owner))),
  );
  const reported = owners.slice(0, MAX_CLIP_CHANGES).map((owner) => {
    const difference = describeDifference(old.get(owner) ?? '', now.get(owner) ?? '');
    return `${owner ? `${owner} …]` : 'The page'} ${difference}`;
  });
  return owners.length > MAX_CLIP_CHANGES ? [...reported, `… and ${owners.length - MAX_CLIP_CHANGES} more`] : reported;
}

function clipsByOwner({ clips }: PageSnapshot): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { owner, text } of clips) texts.set(owner, (texts.get(owner) ?? '') + text);
  return texts;
}

/** The stretch from the first character that differs to the last. */
function describeDifference(old: string, now: string): string {
  const shorter = Math.min(old.length, now.length);
  let [start, sameEnd] = [0, 0];
  while (start < shorter && old[start] === now[start]) start++;
  while (start + sameEnd < shorter && old.at(-1 - sameEnd) === now.at(-1 - sameEnd)) sameEnd++;
  const excerptOf = (text: string, around: number): string => {
    const stretch = text.slice(Math.max(start - around, 0), text.length - sameEnd + around);
    return truncate(stretch.replaceAll('\n', ' ').toWellFormed(), EXCERPT.change + 2 * around);
  };
  if (start + sameEnd < now.length) return `now has: …${excerptOf(now, EXCERPT.around)}`;
  // A reference that has gone must not be offered again.
  return `no longer has: ${withoutReferences(excerptOf(old, 0))}`;
}

/** A snapshot's text with `[button "Save"]` in the place of `[e7 button "Save"]`. */
export function withoutReferences(text: string): string {
  return text.replace(/\[e\d+ /g, '[');
}

function referencesIn(text: string): string[] {
  return text.match(/(?<!\\)\[e\d+ /g) ?? [];
}

/** A long line is compared in pieces, so that one word of it does not bring all of it back. */
function linesOf(text: string): string[] {
  const pieces = (line: string): string[] =>
    line.length > LONG_LINE ? line.split(/ (?=\[e\d)|(?<=[.!?]) (?=\p{Lu})/u) : [line];
  return text.split('\n').filter(Boolean).flatMap(pieces);
}
