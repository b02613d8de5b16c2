// Writes collected rows as CSV whose cells stay text in a spreadsheet.
import { csvFormatRows } from 'd3-dsv';
import type { CollectedRows } from '../core/collected.js';

/** A spreadsheet takes a cell that begins with one of these for a formula, also in its full-width form. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;
/** A negative amount, which a spreadsheet has to go on reading as a number, and a dash that stands for none. */
const NEGATIVE_NUMBER = /^-(?:\p{Sc} ?)?(?:\d[\d.,' ]*|[.,]\d+)?(?:e[+-]?\d+)? ?[%\p{Sc}]?$/iu;
/** Where a comma is the decimal sign, a spreadsheet begins a cell after a semicolon or a line break, even in quotes. */
const FORMULA_AFTER_SEPARATOR = /(?<=[;\t\n\r])(?=[ "]*(?:[=@＝＠]|[+\-＋－][^;\t\n\r]*[(|!]))/g;

/** The header and the rows as CSV. A cell that would be a formula gets an apostrophe in front. */
export function formatCsv({ header, rows }: Pick<CollectedRows, 'header' | 'rows'>): string {
  return csvFormatRows([...(header ? [header] : []), ...rows].map((cells) => cells.map(asText)));
}

function asText(cell: string): string {
  const text = cell.replace(FORMULA_AFTER_SEPARATOR, "'");
  return FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${text}` : text;
}
