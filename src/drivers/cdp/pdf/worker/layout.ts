// Puts a page's phrases in reading order. Distances are in multiples of the font size.
import { groupLines, joinPhrases, type Line, type TextRun } from './phrases.js';
import { formatTable, overlaps } from './tables.js';

/** Baselines that are further apart are in different paragraphs. */
const PARAGRAPH_GAP = 1.7;
/** Baselines that are further apart are in different tables. */
const TABLE_GAP = 4;
/** A column of running text has at least this many lines of about this width, which few table cells have. */
const PROSE = { lines: 4, width: 10 };

/** Markdown for text in the order in which it is drawn, and for the form fields among it. */
export function layOutText(runs: TextRun[], fields: TextRun[] = []): string {
  const sections = splitAtColumns(joinPhrases(runs));
  const homes = fields.map((field) => nearestSection(sections, field));
  for (const [index, field] of fields.entries()) homes[index]?.push(field);
  return sections.flatMap((section) => formatBlocks(groupLines(section))).join('\n\n');
}

/**
 * Splits a page where one column of running text ends and the next begins. Positions alone can't tell columns from a
 * table, but columns are drawn one after the other. Everything else is ordered by position, since forms and headers
 * are drawn in any order.
 */
function splitAtColumns(phrases: TextRun[]): TextRun[][] {
  const descents: TextRun[][] = [];
  for (const [index, phrase] of phrases.entries()) {
    const last = phrases[index - 1];
    if (last && phrase.baseline > last.baseline - 2 * last.size) descents.at(-1)?.push(phrase);
    else descents.push([phrase]);
  }
  const sections: TextRun[][] = [[]];
  for (const [index, descent] of descents.entries()) {
    if (areColumns(descents[index - 1] ?? [], descent)) sections.push([]);
    for (const phrase of descent) sections.at(-1)?.push(phrase);
  }
  return sections;
}

function areColumns(before: TextRun[], after: TextRun[]): boolean {
  const [top, bottom] = [after[0], before.at(-1)];
  if (!top || !bottom) return false;
  const first = before.filter((each) => each.baseline > top.baseline - top.size && !overlaps(each, top));
  const second = after.filter((each) => each.baseline < bottom.baseline + bottom.size);
  return first.length >= PROSE.lines && isProse(first) && isProse(second);
}

/** Whether most of the text is in wide phrases. */
function isProse(phrases: TextRun[]): boolean {
  const weigh = ({ text, left, right, size }: TextRun): number =>
    (right - left >= PROSE.width * size ? 1 : -1) * text.length;
  return phrases.reduce((sum, phrase) => sum + weigh(phrase), 0) > 0;
}

function nearestSection(sections: TextRun[][], field: TextRun): TextRun[] | undefined {
  if (sections.length === 1) return sections[0];
  const distanceTo = ({ left, right, baseline }: TextRun): number =>
    Math.hypot(Math.max(left - field.right, field.left - right, 0), baseline - field.baseline);
  const distances = sections.map((section) =>
    section.reduce((least, each) => Math.min(least, distanceTo(each)), Infinity),
  );
  return sections[distances.indexOf(Math.min(...distances))];
}

/** Groups lines into paragraphs and tables. */
function formatBlocks(lines: Line[]): string[] {
  /** `lastRow` is a table's latest line with several cells. */
  const blocks: { lines: Line[]; lastRow?: Line }[] = [];
  for (const [index, line] of lines.entries()) {
    const [block, last, next] = [blocks.at(-1), lines[index - 1], lines[index + 1]];
    const gap = last ? gapBetweenLines(last, line) : Infinity;
    const isInRow = (row: Line | undefined, distance: number): boolean =>
      row !== undefined && row.length > 1 && distance < PARAGRAPH_GAP && fitsOneColumn(line, row);
    // A cell that wraps has lines of its own, below its row or, where the row is centred, above it.
    const isInTable =
      line.length > 1 ||
      isInRow(block?.lastRow, gap) ||
      (block?.lastRow !== undefined && next !== undefined && isInRow(next, gapBetweenLines(line, next)));
    const continues = block?.lastRow ? isInTable && gap < TABLE_GAP : !isInTable && gap < PARAGRAPH_GAP;
    const current = block && continues ? block : { lines: [] as Line[], lastRow: undefined };
    if (current !== block) blocks.push(current);
    current.lines.push(line);
    if (line.length > 1) current.lastRow = line;
  }
  // A line that begins with # would pass for the heading of a page.
  return blocks.map((block) =>
    block.lastRow ? formatTable(block.lines) : block.lines.map(([{ text }]) => text.replace(/^#/, '\\#')).join('\n'),
  );
}

function gapBetweenLines([upper]: Line, [lower]: Line): number {
  return (lower.baseline - upper.baseline) / Math.min(upper.size, lower.size);
}

function fitsOneColumn([phrase]: Line, row: Line): boolean {
  return row.filter((cell) => overlaps(cell, phrase)).length <= 1;
}
