// Which item a control is for. A list that is keyed by index keeps its elements, and gives them other items' texts.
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
  /** The fewest numbers with which its words differ from every other row's. */
  detail: NumberDetail;
  /** Whether they do at all. */
  isUnique: boolean;
  words: string[];
  /** Every text of the row, and the same for all rows of its list. */
  fullText: string;
  list: TextCounts;
}

/** These lead to other views, whose headings differ. */
const NAVIGATION = 'a[href], [role=link], [role=tab], [role^=menuitem], nav *';

/** What a control was for when the item was made. */
export class ItemIdentity {
  readonly #control: Element;
  readonly #record: RowRecord | undefined;
  /** The other rows and cards around it. Only the texts that they begin with count. */
  readonly #outer: Row[];
  #label: string[];
  #titles: string[];
  /** The plain texts around the control when it was last found to be the same. */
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

  /** Whether it may turn out to be in a row. Pages have too many links to look at each of them again. */
  get mayJoinList(): boolean {
    return !this.#record && !matchesSelector(this.#control, NAVIGATION);
  }

  /** The first words of its row, or else of the control. */
  get title(): string {
    return this.#record?.words[0] ?? this.#label[0] ?? '';
  }

  /** Counts and prices may have changed, and texts may have been added, such as a field's error. */
  isSame(): boolean {
    const isSame =
      this.#isSameRow() &&
      containsInOrder(this.#labelNow(), this.#label) &&
      containsInOrder(this.#titlesNow(), this.#titles);
    this.#verified = isSame ? this.#plainTexts() : undefined;
    return isSame;
  }

  /** As `isSame`, and quick enough for every control of a reading. It may miss a change in an attribute of the row. */
  seemsSame(): boolean {
    const [before, now] = [this.#verified, this.#plainTexts()];
    return (before !== undefined && now?.every((part, index) => part === before[index])) || this.isSame();
  }

  /** Whether the list has been reordered: its row has another row's texts, or another row has its texts. */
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

  /** A weaker test than `isSame`, for when the step's own input may have changed the row. */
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
   * Call it before a step uses the control, and what it returns after the step. That accepts what the control has done
   * to itself, as when "Play" becomes "Pause". "Approve Ana" that becomes "Approve Ben" is for another item.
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
      // "Next" changes the heading above it.
      if (!this.#record && !this.#outer.length) this.#titles = this.#titlesNow();
    };
  }

  /** For a control that is the whole of its row, as a draggable line is: whether a neighbour now has its label. */
  #isLabelElsewhere(): boolean {
    const label = this.#label.join(' ');
    return normalizedLabelOf(this.#control) !== label && labelsNear(this.#control).includes(label);
  }

  /** Nothing where `textContent` does not tell: for a field, in a shadow root, or beside an unwrapped control. */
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
  // Half, so that added texts don't push a recorded one past the limit.
  const words = maskedWords(row, control, detail).slice(0, ROW_TEXT_LIMIT / 2);
  return { row, detail, isUnique: isApart(detail), words, fullText: fullTextOf(row), list: countRowTexts(row) };
}

/** What a field holds is left out, since a step may fill it. `hasMoved` sees it change places. */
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

/** A row's words, as far as they come before the list that `inner` is a row of. */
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

/** The labels of the nearest controls that are nested as this one is. */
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
