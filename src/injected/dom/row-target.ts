// Checks that a target says which row it means. A saved tool's targets must, because the rows will differ at its next
// run.
import { labelTextsOf } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { normalizeRowText } from './numbers.js';
import {
  enclosingRows,
  hasSiblingRows,
  identifyingTextsOf,
  labelsAtPath,
  normalizedLabelOf,
  type Row,
  rowTextsOf,
} from './rows.js';

/** Two rows are too few to tell different actions ("Pay", "Refund") from different items ("Ana", "Ben"). */
const MIN_ROWS_TO_COMPARE = 3;

/**
 * The innermost row or card that a target for this control must name. Undefined if the control's own name identifies
 * it.
 */
export function rowNeededInTarget(control: Element): Row | undefined {
  const rows = enclosingRows(control);
  const row = rows.find(({ kind }) => kind !== 'card') ?? rows[0];
  return row && !isNamedAfter(row, control) ? row : undefined;
}

/**
 * Whether the control is in one of several similar rows and its target does not say which. `scope` is the smallest
 * element that contains both the control and the texts of the target's `in` or `near`.
 */
export function isRowUnspecified(control: Element, scope: Element | undefined): boolean {
  const row = rowNeededInTarget(control);
  if (!row || !hasSiblingRows(row)) return false;
  // An `unwrapped` row has no element of its own, so its scope is the whole list's element.
  if (row.kind === 'unwrapped' && scope === control.parentElement && rowTextsOf(row).some(isHeading)) return false;
  const around = scope ? selfAndAncestors(scope) : [];
  return !enclosingRows(control).some((each) => around.includes(each.element) && hasSiblingRows(each));
}

function isHeading({ kind }: { kind: string }): boolean {
  return kind === 'heading';
}

function isNamedAfter(row: Row, control: Element): boolean {
  const texts = rowTextsOf(row);
  const label = ` ${normalizeRowText(labelTextsOf(control).join(' '), 'counts')} `;
  const words = identifyingTextsOf(row, control).map(({ text }) => normalizeRowText(text, 'counts'));
  const parent = selfAndAncestors(row.element)[1];
  const labels = parent ? labelsAtPath(parent, row.path).flat() : [];
  if (labels.filter((each) => each === normalizedLabelOf(control)).length > 1) return false;
  // The name repeats the row's text, as with a field's label or "Remove Sencha".
  if (words.some((each) => /\p{L}/u.test(each) && label.includes(` ${each} `))) return true;
  const own = texts.find(({ container }) => control.contains(container));
  if (own?.kind === 'heading') return true;
  const isTitle = own?.kind === 'words' && (own === texts[0] || labels.length >= MIN_ROWS_TO_COMPARE);
  return (isTitle || labels.length >= MIN_ROWS_TO_COMPARE) && new Set(labels).size === labels.length;
}
