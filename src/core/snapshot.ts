// A reading travels as one text with marks in it, so that one walk of a page gives both the short form that is shown
// and the whole form that is searched and compared. The marks are control characters, which no page's text keeps.

/** Of one document, as it is read: elements that are drawn, their nesting, and characters of Markdown. */
export const MAX_SNAPSHOT_ELEMENTS = 500_000;
/** In levels of elements. */
export const MAX_SNAPSHOT_DEPTH = 600;
/** In characters of a document, and of its frames. */
export const MAX_SNAPSHOT_SIZE = 16_777_216;
/** In bytes. With its heading and the news, a part stays under 30,000 characters. */
export const MAX_SNAPSHOT_PART_SIZE = 20_000;

const [CLIP_START, CLIP_MIDDLE, CLIP_END, GAP_START, GAP_END] = ['\u0003', '\u0004', '\u0005', '\u0006', '\u0007'];
const MARK = new RegExp(`([${CLIP_START}-${GAP_END}])`);

/** Text that only the whole form has. */
export interface ClippedText {
  /** Where it is left out of the short form, and where it begins in the whole form. */
  at: number;
  wholeAt: number;
  text: string;
  /** The start of the control or image that it belongs to, as in `[e4 combobox "Blend"`. Empty where there is none. */
  owner: string;
}

export interface PageSnapshot {
  /** The short form. */
  text: string;
  whole: string;
  clips: ClippedText[];
  /** A sentence for each part of the page that neither form has. */
  gaps: string[];
}

/** The short form shows `short` where the whole form has `whole`. */
export function markClippedText(short: string, whole: string): string {
  return CLIP_START + short + CLIP_MIDDLE + whole + CLIP_END;
}

/** A sentence that stands for a part of the page which could not be read. */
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

/** Clips may be nested, as those of a frame that is itself in a clip. */
export function parseSnapshot(marked: string): PageSnapshot {
  const snapshot: PageSnapshot = { text: '', whole: '', clips: [], gaps: [] };
  let [depth, lastMark] = [0, ''];
  for (const [index, token] of marked.split(MARK).entries()) {
    if (index % 2) {
      lastMark = token;
      if (token === CLIP_START) depth++;
      if (token === CLIP_END) depth--;
      if (token === CLIP_MIDDLE && depth === 1)
        snapshot.clips.push({ at: snapshot.text.length, wholeAt: snapshot.whole.length, text: '', owner: '' });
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
