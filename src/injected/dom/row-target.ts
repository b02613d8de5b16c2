// Whether a target says which row it means. A saved tool's has to, since the rows are others at its next run.
import { labelTextsOf } from './dom-text.js';
import { lineageOf } from './elements.js';
import { withoutCounts } from './numbers.js';
import { isOneOfSeveral, labelOf, labelsAlong, type Row, rowsAround, textsOf, wordsOf } from './rows.js';

/** With two rows, "Pay" and "Refund" can't be told from "Ana" and "Ben". */
const FEWEST_ROWS_TO_COMPARE = 3;

/** The innermost row or card around a control, unless the control's own name says which one it is. */
export function rowToName(control: Element): Row | undefined {
  const rows = rowsAround(control);
  const row = rows.find(({ kind }) => kind !== 'card') ?? rows[0];
  return row && !isNamedAfter(row, control) ? row : undefined;
}

/** `scope` is the smallest element that holds both the control and the texts of the target's `in` or `near`. */
export function lacksRow(control: Element, scope: Element | undefined): boolean {
  const row = rowToName(control);
  if (!row || !isOneOfSeveral(row)) return false;
  // The text beside an unwrapped control is in no element of its own, so the list's element is the scope.
  if (row.kind === 'unwrapped' && scope === control.parentElement && textsOf(row).some(isHeading)) return false;
  const around = scope ? lineageOf(scope) : [];
  return !rowsAround(control).some((each) => around.includes(each.element) && isOneOfSeveral(each));
}

function isHeading({ kind }: { kind: string }): boolean {
  return kind === 'heading';
}

function isNamedAfter(row: Row, control: Element): boolean {
  const texts = textsOf(row);
  const label = ` ${withoutCounts(labelTextsOf(control).join(' '), 'counts')} `;
  const words = wordsOf(row, control).map(({ text }) => withoutCounts(text, 'counts'));
  const parent = lineageOf(row.element)[1];
  const labels = parent ? labelsAlong(parent, row.path).flat() : [];
  if (labels.filter((each) => each === labelOf(control)).length > 1) return false;
  // A field's label, or "Remove Sencha".
  if (words.some((each) => /\p{L}/u.test(each) && label.includes(` ${each} `))) return true;
  const own = texts.find(({ holder }) => control.contains(holder));
  if (own?.kind === 'heading') return true;
  const isTitle = own?.kind === 'words' && (own === texts[0] || labels.length >= FEWEST_ROWS_TO_COMPARE);
  return (isTitle || labels.length >= FEWEST_ROWS_TO_COMPARE) && new Set(labels).size === labels.length;
}
