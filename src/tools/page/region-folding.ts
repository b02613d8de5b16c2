// Shortens the headers, menus, sidebars and footers that a client has already been shown to what differs in them.
import { diffArrays } from 'diff';
import type { PageSnapshot, SnapshotRegion } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';
import { withoutReferences } from './snapshot-diff.js';
import { sliceTextPart } from './snapshot-search.js';

/** A region is shown whole unless folding leaves at most this share of it. */
const MAX_FOLDED_SHARE = 0.75;
const MAX_EDITS = 200;
/** A longer line is compared control by control. */
const LONG_LINE = 120;
const MAX_HINT_LENGTH = 24;
const MAX_CONTEXT_LENGTH = 60;
const MAX_NAMELESS_CONTROLS = 5;
const CURRENT = / (looks-)?current(?=\])/;
/** A control in a snapshot. The group is its name. */
const CONTROL = /(?<!\\)\[e\d+ [\w-]+(?: "((?:[^"\\\n]|\\.)*)")?(?:[^"\]\n]|"(?:[^"\\\n]|\\.)*")*\]/g;

/**
 * The start of a snapshot within `size` bytes, with each region folded for which `seen` has an earlier text. `next` is
 * the offset of the rest in the snapshot's own text.
 */
export function foldSnapshot(
  { text, regions }: PageSnapshot,
  seen: (region: SnapshotRegion) => string | undefined,
  size: number,
): { part: string; next?: number } {
  const folds: (SnapshotRegion & { at: number; length: number })[] = [];
  let [folded, copied] = ['', 0];
  // Where a page has nothing else, its regions are its main content.
  const rest = regions.map(({ end }, index) => text.slice(end, regions[index + 1]?.start));
  const hasOtherContent = /\S/.test(text.slice(0, regions[0]?.start) + rest.join(''));
  for (const region of hasOtherContent ? regions : []) {
    const before = seen(region);
    const short = before && foldRegion(region.name, before, text.slice(region.start, region.end));
    if (!short) continue;
    folded += text.slice(copied, region.start);
    folds.push({ ...region, at: folded.length, length: short.length });
    folded += short;
    copied = region.end;
  }
  const { part, next } = sliceTextPart(folded + text.slice(copied), 0, size);
  const last = next === undefined ? undefined : folds.findLast(({ at }) => at < next);
  if (next === undefined || !last) return { part, next };
  const pastFold = next - last.at - last.length;
  return pastFold < 0 ? { part: part.slice(0, last.at), next: last.start } : { part, next: last.end + pastFold };
}

/** One line for a region, with what differs from `before`. Nothing where that would save little. */
function foldRegion(name: string, before: string, text: string): string | undefined {
  // An item that was the current one is no news on the next page, where the item that has become so is.
  const hasCurrent = CURRENT.test(text);
  const wasCurrent = (piece: string): boolean => hasCurrent && !stillThere.has(withoutReferences(piece));
  const now = piecesOf(text);
  const stillThere = new Set(now.map(withoutReferences));
  const old = piecesOf(before).map((piece) => (wasCurrent(piece) ? piece.replace(CURRENT, '') : piece));
  const runs = diffArrays(old.map(withoutReferences), now.map(withoutReferences), {
    maxEditLength: MAX_EDITS,
  });
  if (!runs) return undefined;
  const [same, changed, removed]: [string[], string[], string[]] = [[], [], []];
  let [oldPosition, position] = [0, 0];
  for (const run of runs) {
    if (run.removed) removed.push(...old.slice(oldPosition, oldPosition + run.value.length));
    if (!run.added) oldPosition += run.value.length;
    if (run.removed) continue;
    const pieces = now.slice(position, position + run.value.length);
    // A bare count means little without what stands before it.
    const isBare = position > 0 && !/\p{L}{2}/u.test(wordsOf(pieces[0] ?? ''));
    const context = isBare ? `(after: ${truncate(wordsOf(now[position - 1] ?? ''), MAX_CONTEXT_LENGTH)}) ` : '';
    if (run.added) changed.push(context + pieces.map((piece) => piece.trim()).join('; '));
    else same.push(...pieces);
    position += pieces.length;
  }
  // A control that has only changed its state, or a piece that has moved, is among the changes.
  const present = new Set(now.map(withoutState));
  const gone = removed.filter((piece) => !present.has(withoutState(piece)));

  const unchanged = same.join('\n');
  // These have no name to be used by, and their earlier references have gone with their document.
  const nameless = [...unchanged.matchAll(CONTROL)].flatMap(([control, name]) => (name ? [] : control));
  const more = nameless.length > MAX_NAMELESS_CONTROLS ? ` and ${nameless.length - MAX_NAMELESS_CONTROLS} more` : '';
  const sentences = [
    `${name} as before: ${extentOf(unchanged)}`,
    nameless.length && `With ${nameless.slice(0, MAX_NAMELESS_CONTROLS).join(' ')}${more}`,
    gone.length && `Gone: ${gone.map((piece) => withoutReferences(piece).trim()).join('; ')}`,
    changed.length && `New or changed: ${changed.join('; ')}`,
  ];
  const short = `(${sentences.filter(Boolean).join('. ')})`;
  return short.length <= MAX_FOLDED_SHARE * text.length ? short : undefined;
}

/** A region's first and last words, by which a client recognizes it. Readings do not mark where regions are. */
function extentOf(text: string): string {
  const names = [...text.matchAll(CONTROL)].flatMap(([, name]) => name ?? []);
  const all = names.length > 1 ? names : text.split('\n').map(wordsOf);
  const ends = all.length > 1 ? [all[0], all.at(-1)] : all;
  return ends.map((each = '') => truncate(each.trim(), MAX_HINT_LENGTH)).join(' … ');
}

/** A piece with its controls' names in the place of the controls. */
function wordsOf(piece: string): string {
  return piece.replace(CONTROL, (_, name = '') => name).trim();
}

function piecesOf(text: string): string[] {
  const split = (line: string): string[] =>
    line.length > LONG_LINE && !line.startsWith('|') ? line.split(/(?<!^\s*(?:-|#+|\d+\.)) (?=\[e\d)/) : [line];
  return text.split('\n').filter(Boolean).flatMap(split);
}

function withoutState(piece: string): string {
  return piece.replace(CONTROL, (control, name) => (name ? `[${name}]` : withoutReferences(control))).trim();
}
