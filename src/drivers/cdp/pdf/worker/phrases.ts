// A PDF has only glyphs at positions. This joins them into phrases and lines. Distances are in multiples of the font size.

/** Text on one baseline. The x axis is its direction, and y grows downwards. */
export interface TextRun {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  isRightToLeft?: boolean;
}

/** The phrases that share a baseline, from left to right. There is at least one. */
export type Line = [TextRun, ...TextRun[]];

/** A narrower gap is inside a word. */
const WORD_GAP = 0.12;
/** A wider gap is between two cells or columns. */
const CELL_GAP = 0.9;
/** How far kerning and accents reach back into the text before them. */
const OVERLAP = 0.6;
/** How far a superscript or subscript is from its baseline, at least and at most. */
const SCRIPT_SHIFT = { least: 0.1, most: 0.7 };
/** How far apart the baselines of one line's phrases may be. */
const LINE_TOLERANCE = 0.5;

/** Joins the runs that are drawn one after another and stand side by side. Superscripts and subscripts are marked. */
export function joinPhrases(runs: TextRun[]): TextRun[] {
  const groups: TextRun[][] = [];
  for (const run of runs) {
    const group = groups.at(-1);
    const last = group?.at(-1);
    if (last && isOverprint(last, run)) continue;
    if (group && last && areNeighbours(last, run)) group.push(run);
    else groups.push([run]);
  }
  return groups.map(joinRuns);
}

/** Sorts phrases into lines, from the top down. Neighbours that were drawn at different times become one phrase. */
export function groupLines(phrases: TextRun[]): Line[] {
  const lines: Line[] = [];
  for (const phrase of phrases.toSorted((one, other) => one.baseline - other.baseline)) {
    const line = lines.at(-1);
    const isOnLine = line && phrase.baseline - line[0].baseline <= LINE_TOLERANCE * Math.min(phrase.size, line[0].size);
    if (isOnLine) line.push(phrase);
    else lines.push([phrase]);
  }
  return lines.map((line) => {
    const cells: { right: number; phrases: TextRun[] }[] = [];
    for (const phrase of line.sort((one, other) => one.left - other.left)) {
      const cell = cells.at(-1);
      const last = cell?.phrases.at(-1);
      if (last && isOverprint(last, phrase)) continue;
      if (cell && phrase.left - cell.right < CELL_GAP * phrase.size) {
        cell.phrases.push(phrase);
        cell.right = Math.max(cell.right, phrase.right);
      } else cells.push({ right: phrase.right, phrases: [phrase] });
    }
    return cells.map((cell) => merge(cell.phrases, (ordered) => ordered.map(({ text }) => text).join(' '))) as Line;
  });
}

/** Some programs make text bold by drawing it twice. */
function isOverprint(one: TextRun, other: TextRun): boolean {
  const distance = Math.hypot(one.left - other.left, one.baseline - other.baseline);
  return one.text === other.text && distance < WORD_GAP * one.size;
}

function gapBetween(one: TextRun, other: TextRun): number {
  return Math.max(other.left - one.right, one.left - other.right) / Math.max(one.size, other.size);
}

function areNeighbours(last: TextRun, run: TextRun): boolean {
  const gap = gapBetween(last, run);
  const shift = Math.abs(run.baseline - last.baseline) / Math.max(last.size, run.size);
  return gap > -OVERLAP && gap < CELL_GAP && shift < SCRIPT_SHIFT.most;
}

function joinRuns(runs: TextRun[]): TextRun {
  return merge(runs, (ordered, base) => {
    const parts: { text: string; mark: string }[] = [];
    for (const [index, run] of ordered.entries()) {
      const [last, part] = [ordered[index - 1], parts.at(-1)];
      const mark = scriptMark(run, base);
      const space = last && needsSpace(last, run, mark === part?.mark) ? ' ' : '';
      if (part?.mark === mark) part.text += space + run.text;
      else parts.push({ text: space + run.text, mark });
    }
    return parts
      .map(({ text, mark }) => (mark ? `${text.startsWith(' ') ? ' ' : ''}${mark}{${text.trim()}}` : text))
      .join('');
  });
}

function scriptMark(run: TextRun, base: TextRun): string {
  const rise = (base.baseline - run.baseline) / base.size;
  if (Math.abs(rise) < SCRIPT_SHIFT.least) return '';
  return rise > 0 ? '^' : '_';
}

/** Digits that touch are still two numbers if they differ in size or overlap. */
function needsSpace(last: TextRun, run: TextRun, isOnSameLevel: boolean): boolean {
  const gap = gapBetween(last, run);
  if (gap > WORD_GAP) return true;
  const areDigits = isOnSameLevel && /\d/.test(last.text.at(-1) ?? '') && /^\d/.test(run.text);
  return areDigits && (gap < -WORD_GAP || Math.abs(last.size - run.size) > 0.05 * run.size);
}

/** One run in place of several, on the baseline of the largest. `write` gets them in reading order. */
function merge(runs: TextRun[], write: (ordered: TextRun[], base: TextRun) => string): TextRun {
  const base = runs.reduce((largest, run) => (run.size > 1.05 * largest.size ? run : largest));
  const letters = (run: TextRun): number => run.text.match(/\p{L}/gu)?.length ?? 0;
  const isRightToLeft = runs.reduce((sum, run) => sum + (run.isRightToLeft ? 1 : -1) * letters(run), 0) > 0;
  const ordered = runs.toSorted((one, other) => (isRightToLeft ? other.right - one.right : one.left - other.left));
  return {
    ...base,
    text: write(ordered, base).replace(/ +/g, ' ').trim(),
    left: runs.reduce((left, run) => Math.min(left, run.left), Infinity),
    right: runs.reduce((right, run) => Math.max(right, run.right), -Infinity),
    isRightToLeft,
  };
}
