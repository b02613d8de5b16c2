// A snapshot travels as one text with marks in it, so that one walk of a page gives both the short form that is shown
// and the whole form that is searched and compared. The marks are control characters, which no page's text keeps.

/** The rendered elements of one document that a snapshot includes. */
export const MAX_SNAPSHOT_ELEMENTS = 500_000;
/** How deeply nested an element may be, and still be shown in a snapshot. */
export const MAX_SNAPSHOT_DEPTH = 600;
/** The characters of one document's snapshot, and of the snapshots of all its frames together. */
export const MAX_SNAPSHOT_SIZE = 16_777_216;
/** The bytes of a snapshot or a console in one answer. With its heading and change notes, that stays under 30,000 characters. */
export const MAX_SNAPSHOT_PART_SIZE = 20_000;

/** The line between a page's dialogs and the rest of it. */
export const BEHIND_LAYERS = 'Behind it:';

const [CLIP_START, CLIP_MIDDLE, CLIP_END, GAP_START, GAP_END] = ['\u0003', '\u0004', '\u0005', '\u0006', '\u0007'];
const [REGION_START, REGION_MIDDLE, REGION_END] = ['\u000e', '\u000f', '\u0010'];
const MARK = new RegExp(`([${CLIP_START}-${GAP_END}${REGION_START}-${REGION_END}])`);

/** Text that a snapshot's short form leaves out and its whole form has, such as the rest of a long value or list. */
export interface ClippedText {
  /** Where it is left out of the short form, and where it begins in the whole form. */
  at: number;
  wholeAt: number;
  text: string;
  /** The start of the control or image that it belongs to, as in `[e4 combobox "Blend"`. Empty where there is none. */
  owner: string;
}

/** A header, a menu, a sidebar or a footer in a snapshot's short form. */
export interface SnapshotRegion {
  /** A target that reads it, such as `menu "Account"`. */
  name: string;
  /** How many earlier regions of the snapshot have the same name. */
  ordinal: number;
  start: number;
  end: number;
}

/** A page's Markdown in two forms: the short one that an agent is shown, and the whole one that is searched and compared. */
export interface PageSnapshot {
  /** The short form. */
  text: string;
  whole: string;
  clips: ClippedText[];
  /** A sentence for each part of the page that neither form has. */
  gaps: string[];
  /** In their order. None is inside another. */
  regions: SnapshotRegion[];
}

/** Marks text in a snapshot so that the short form shows `short` where the whole form has `whole`. */
export function markClippedText(short: string, whole: string): string {
  return CLIP_START + short + CLIP_MIDDLE + whole + CLIP_END;
}

/** Marks a sentence in a snapshot as standing for a part of the page that could not be read. */
export function markGap(sentence: string): string {
  return `${GAP_START}(${sentence})${GAP_END}`;
}

/** Keeps `size` characters of clipped text, and puts a gap in the place of each clip that does not fit. Clips must not be nested. */
export function limitClippedText(marked: string, size: number): string {
  const gap = markGap(`The rest of a long value or list is left out: the page has over ${size} characters of them.`);
  let room = size;
  return marked.replace(new RegExp(`(?<=${CLIP_MIDDLE})[^${CLIP_END}]+`, 'g'), (whole) => {
    if (whole.length > room) return gap;
    room -= whole.length;
    return whole;
  });
}

/** Splits a snapshot's marked text into its two forms. Clips may be nested, as in a frame that is itself clipped. */
export function parseSnapshot(marked: string): PageSnapshot {
  const snapshot: PageSnapshot = { text: '', whole: '', clips: [], gaps: [], regions: [] };
  const openRegions: Pick<SnapshotRegion, 'name' | 'start'>[] = [];
  const regionCounts = new Map<string, number>();
  let [depth, lastMark] = [0, ''];
  for (const [index, token] of marked.split(MARK).entries()) {
    if (index % 2) {
      lastMark = token;
      if (token === CLIP_START) depth++;
      if (token === CLIP_END) depth--;
      if (token === CLIP_MIDDLE && depth === 1)
        snapshot.clips.push({ at: snapshot.text.length, wholeAt: snapshot.whole.length, text: '', owner: '' });
      const region = token === REGION_END && openRegions.pop();
      if (region && !depth && !openRegions.length) {
        const ordinal = regionCounts.get(region.name) ?? 0;
        regionCounts.set(region.name, ordinal + 1);
        snapshot.regions.push({ ...region, ordinal, end: snapshot.text.length });
      }
      continue;
    }
    if (lastMark === REGION_START) {
      openRegions.push({ name: token, start: snapshot.text.length });
      continue;
    }
    const isShortOnly = lastMark === CLIP_START;
    const clip = depth > 0 && !isShortOnly ? snapshot.clips.at(-1) : undefined;
    if (lastMark === GAP_START) snapshot.gaps.push(token);
    if (depth <= (isShortOnly ? 1 : 0)) snapshot.text += token;
    if (!isShortOnly) snapshot.whole += token;
    if (clip) clip.text += token;
  }
  findOwners(snapshot);
  return snapshot;
}

function findOwners({ text, clips }: PageSnapshot): void {
  if (!clips.length) return;
  const starts = text.matchAll(/(?<!\\)\[e\d+ [\w-]+(?: "(?:[^"\\\n]|\\.)*")?|!\[[^\]\n]{0,60}|\n/g);
  let [owner, next] = ['', starts.next().value];
  for (const clip of clips) {
    for (; next && next.index < clip.at; next = starts.next().value) owner = next[0].trim();
    clip.owner = owner;
  }
}

/** Marks whole lines of a snapshot as a header, a menu, a sidebar or a footer. The name is in neither form's text. */
export function markRegion(name: string, text: string): string {
  return REGION_START + name + REGION_MIDDLE + text + REGION_END;
}
