// Detects that a page has reused a control for another item. A list that is keyed by index keeps its elements when it
// changes, and gives them other items' texts.
import { type DomText, FIELD_SELECTOR, getAttribute, labelTextsOf, matchesSelector } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { NUMBER_DETAILS, type NumberDetail, normalizeRowText } from './numbers.js';
import {
  enclosingRows,
  headingAbove,
  identifyingTextsOf,
  isContentText,
  labelsAtPath,
  memoizeForElement,
  normalizedLabelOf,
  ROW_SELECTOR,
  ROW_TEXT_LIMIT,
  type Row,
  rowsOfSameList,
  rowTextsOf,
} from './rows.js';

/** How many rows of a list have each text. */
type TextCounts = ReadonlyMap<string, number>;

interface RowRecord {
  row: Row;
  /** The lowest level of numeric detail at which the row's text differs from every other row's. */
  detail: NumberDetail;
  /** Whether the row's text differs from every other row's at any level. */
  isUnique: boolean;
  words: string[];
  /** All of the row's text. `list` counts the full texts of all rows in its list. */
  fullText: string;
  list: TextCounts;
}

/** Controls that navigate to other views. The heading above them is expected to change. */
const NAVIGATION = 'a[href], [role=link], [role=tab], [role^=menuitem], nav *';

/**
 * Records which item (row, card or section) a control belongs to, so that a later step can check that it still does.
 */
export class ItemIdentity {
  readonly #control: Element;
  readonly #record: RowRecord | undefined;
  /** The other rows and cards that enclose the control. Only their leading texts are compared. */
  readonly #outer: Row[];
  #label: string[];
  #titles: string[];
  /** The raw texts around the control when `isSame` last returned true. */
  #verified: unknown[] | undefined;

  constructor(control: Element) {
    const rows = enclosingRows(control);
    const row = rows.find(({ kind }) => kind !== 'card');
    this.#control = control;
    this.#record = row && recordRow(row, control);
    this.#outer = rows.filter((each) => each !== row);
    this.#label = this.#labelNow();
    this.#titles = this.#titlesNow();
    this.#verified = this.#plainTexts();
  }

  get isInRow(): boolean {
    return this.#record !== undefined;
  }

  /**
   * Whether the control may later prove to be in a row. Links are excluded, because there are too many to check again.
   */
  get mayJoinList(): boolean {
    return !this.#record && !matchesSelector(this.#control, NAVIGATION);
  }

  /** The first text of the control's row, or else of the control itself. */
  get title(): string {
    return this.#record?.words[0] ?? this.#label[0] ?? '';
  }

  /**
   * Whether the control still belongs to the same item. Counts and prices may change, and text such as an error may be
   * added.
   */
  isSame(): boolean {
    const isSame =
      this.#isSameRow() &&
      containsInOrder(this.#labelNow(), this.#label) &&
      containsInOrder(this.#titlesNow(), this.#titles);
    this.#verified = isSame ? this.#plainTexts() : undefined;
    return isSame;
  }

  /** Whether another element has this control's label, row and titles, as it does when the page has rendered it anew. */
  isRenderedAs(element: Element): boolean {
    if (element.localName !== this.#control.localName) return false;
    const keyOf = (item: ItemIdentity): string => JSON.stringify([item.#label, item.#titles, item.#record?.fullText]);
    return this.#record?.isUnique !== false && keyOf(new ItemIdentity(element)) === keyOf(this);
  }

  /** A fast `isSame`, for every control of a snapshot. It may miss a change in one of the row's attributes. */
  seemsSame(): boolean {
    const [before, now] = [this.#verified, this.#plainTexts()];
    return (before !== undefined && now?.every((part, index) => part === before[index])) || this.isSame();
  }

  /** Whether the list was reordered: this row now has another row's text, or another row has this row's. */
  hasMoved(): boolean {
    const record = this.#record;
    const row = this.#rowNow();
    if (!record) return this.#isLabelElsewhere();
    if (!row || fullTextOf(row) === record.fullText) return false;
    return (
      record.list.has(fullTextOf(row)) ||
      (record.list.get(record.fullText) === 1 && countRowTexts(row).has(record.fullText))
    );
  }

  /**
   * Whether the row now shows another item. More tolerant than `isSame`, for when the step's own input may have changed
   * the row.
   */
  isReplaced(): boolean {
    const row = this.#rowNow();
    if (!this.#record) return this.#isLabelElsewhere();
    if (!row) return false;
    if (this.hasMoved()) return true;
    const texts = rowTextsOf(row);
    const words = maskedWords(row, this.#control, this.#record.detail);
    // A row's title may show what is typed into its field.
    const isEcho = texts.some(
      ({ kind, text }) => kind === 'value' && words[0]?.includes(normalizeRowText(text)) && /\p{L}/u.test(text),
    );
    return !words.includes(this.title) && !isEcho;
  }

  /**
   * Call this before a step uses the control, and the returned function after the step. It accepts a control's change
   * of its own state, as from "Play" to "Pause". A change from "Approve Ana" to "Approve Ben" means another item.
   */
  beforeUse(): () => void {
    const control = this.#control;
    const before = normalizedLabelOf(control);
    const others = this.#record ? [] : labelsNear(control);
    const isOwnRow = this.#record
      ? this.#record.isUnique
      : !selfAndAncestors(control).some((each) => matchesSelector(each, ROW_SELECTOR));
    return () => {
      const now = normalizedLabelOf(control);
      const [wordsBefore, wordsNow] = [splitIntoWords(before), splitIntoWords(now)];
      const isNextState =
        matchesSelector(control, FIELD_SELECTOR) ||
        `${wordsNow}` === `${wordsBefore}` ||
        !wordsNow.some((word) => wordsBefore.includes(word));
      if (!isOwnRow || !this.#isSameRow() || !isNextState || (now !== before && others.includes(now))) return;
      this.#label = this.#labelNow();
      // A button such as "Next" changes the heading above it.
      if (!this.#record && !this.#outer.length) this.#titles = this.#titlesNow();
    };
  }

  /** Whether a sibling now has this control's label. For a control that is its own row, such as a draggable line. */
  #isLabelElsewhere(): boolean {
    const label = this.#label.join(' ');
    return normalizedLabelOf(this.#control) !== label && labelsNear(this.#control).includes(label);
  }

  /**
   * Values that are cheap to compare. Undefined where `textContent` would miss a change: for a field, in a shadow root,
   * or in an `unwrapped` row.
   */
  #plainTexts(): unknown[] | undefined {
    const control = this.#control;
    const rows = this.#record ? [this.#record.row, ...this.#outer] : this.#outer;
    if (
      control.getRootNode() !== document ||
      matchesSelector(control, FIELD_SELECTOR) ||
      rows.some(({ kind }) => kind === 'unwrapped')
    )
      return undefined;
    const ofRows = rows.map(({ element }) => memoizeForElement('content', element, () => element.textContent));
    const heading = rows.length || matchesSelector(control, NAVIGATION) ? '' : headingAbove(control);
    return [control.textContent, getAttribute(control, 'aria-label'), control.parentNode, heading, ...ofRows];
  }

  #isSameRow(): boolean {
    const record = this.#record;
    if (!record) return true;
    const row = this.#rowNow();
    if (!row || fullTextOf(row) === record.fullText) return Boolean(row);
    return !this.hasMoved() && containsInOrder(maskedWords(row, this.#control, record.detail), record.words);
  }

  #rowNow(): Row | undefined {
    const row = this.#record?.row;
    if (!row || row.element.contains(this.#control) || selfAndAncestors(this.#control).includes(row.element))
      return row;
    return enclosingRows(this.#control).find(({ kind }) => kind !== 'card');
  }

  #labelNow(): string[] {
    // Where rows differ in numbers alone, a number in the control's name tells them apart too.
    return labelTextsOf(this.#control)
      .map((text) => normalizeRowText(text, this.#record?.detail))
      .filter(Boolean);
  }

  #titlesNow(): string[] {
    const control = this.#control;
    const inner = this.#record?.row.element;
    if (inner && !this.#outer.length) return [];
    const ancestors = selfAndAncestors(control);
    const titles = this.#outer.flatMap((row, index) => {
      if (!ancestors.includes(row.element)) return [];
      const lead = leadingTextsOf(row, control, inner);
      if (row.kind !== 'card') return lead;
      return lead.find(({ kind }) => kind === 'heading') ?? (inner || index ? [] : lead.slice(0, 1));
    });
    const isAlone = !inner && !this.#outer.length && !matchesSelector(control, NAVIGATION);
    const texts = isAlone ? [headingAbove(control)] : titles.map(({ text }) => text);
    return texts.map((text) => normalizeRowText(text)).filter(Boolean);
  }
}

function recordRow(row: Row, control: Element): RowRecord {
  const isApart = (detail: NumberDetail): boolean => countRowTexts(row, detail).get(rowKeyOf(row, detail)) === 1;
  const detail = NUMBER_DETAILS.find(isApart) ?? 'identifiers';
  // Record only half of the limit, so that added texts can't push a recorded one beyond it.
  const words = maskedWords(row, control, detail).slice(0, ROW_TEXT_LIMIT / 2);
  return { row, detail, isUnique: isApart(detail), words, fullText: fullTextOf(row), list: countRowTexts(row) };
}

/**
 * The row's normalized texts. Field values are left out because a step may change them. `hasMoved` does compare them.
 */
function maskedWords(row: Row, control: Element, detail: NumberDetail): string[] {
  const words = identifyingTextsOf(row, control).filter(({ kind }) => kind !== 'value');
  return words.map(({ text }, index) => normalizeRowText(text, detail, !index)).filter(Boolean);
}

function fullTextOf(row: Row): string {
  return memoizeForElement('whole', row.element, () =>
    rowTextsOf(row)
      .map(({ text }) => text)
      .join('\n'),
  );
}

function rowKeyOf(row: Row, detail: NumberDetail): string {
  return memoizeForElement(`key ${detail}`, row.element, () => {
    const words = rowTextsOf(row).filter(isContentText);
    return words.map(({ text }, index) => normalizeRowText(text, detail, !index)).join('\n');
  });
}

function countRowTexts(row: Row, detail?: NumberDetail): TextCounts {
  const list = selfAndAncestors(row.element)[1] ?? row.element;
  return memoizeForElement(`tally ${row.kind} ${row.element.localName} ${detail}`, list, () => {
    const counts = new Map<string, number>();
    for (const each of rowsOfSameList(row)) {
      const key = detail ? rowKeyOf(each, detail) : fullTextOf(each);
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    return counts;
  });
}

/** An outer row's texts, up to the nested list that `inner` belongs to. */
function leadingTextsOf(row: Row, control: Element, inner: Element | undefined): DomText[] {
  const words = identifyingTextsOf(row, control).filter(({ kind }) => kind !== 'value');
  if (!inner || !row.element.contains(inner)) return words;
  const isInList = ({ container }: DomText): boolean =>
    selfAndAncestors(container).some(
      (each) => each.parentNode === inner.parentNode && each.localName === inner.localName,
    );
  const end = words.findIndex(isInList);
  return end < 0 ? words : words.slice(0, end);
}

/** The labels of the nearest controls that have the same tag path as this one. */
function labelsNear(control: Element): string[] {
  const ancestors = selfAndAncestors(control);
  const path: string[] = [];
  for (const [index, parent] of ancestors.slice(1).entries()) {
    path.unshift(ancestors[index]?.localName ?? '');
    const labels = labelsAtPath(parent, path);
    if (labels.length > 1) return labels.flat();
  }
  return [];
}

function splitIntoWords(text: string): string[] {
  return text.match(/\p{L}+/gu) ?? [];
}

/** Whether `now` still has all of `before`, in that order. */
function containsInOrder(now: readonly string[], before: readonly string[]): boolean {
  let place = 0;
  return before.every((text) => {
    place = now.indexOf(text, place) + 1;
    return place > 0;
  });
}
