// Which item a control is for. A list that is keyed by index keeps its elements, and gives them other items' texts.
import { attributeOf, type DomText, FIELD, labelTextsOf, matchesSelector } from './dom-text.js';
import { lineageOf } from './elements.js';
import { NUMBER_DETAILS, type NumberDetail, withoutCounts } from './numbers.js';
import {
  cached,
  headingAbove,
  isWords,
  labelOf,
  labelsAlong,
  MOST_ROW_TEXTS,
  ROW,
  type Row,
  rowsAround,
  siblingsOf,
  textsOf,
  wordsOf,
} from './rows.js';

/** How many rows of a list have each text. */
type Tally = ReadonlyMap<string, number>;

interface RowRecord {
  row: Row;
  /** The fewest numbers with which its words differ from every other row's. */
  detail: NumberDetail;
  /** Whether they do at all. */
  isUnique: boolean;
  words: string[];
  /** Every text of the row, and the same for all rows of its list. */
  whole: string;
  list: Tally;
}

/** These lead to other views, whose headings differ. */
const NAVIGATION = 'a[href], [role=link], [role=tab], [role^=menuitem], nav *';

/** What a control was for when the item was made. */
export class Item {
  readonly #control: Element;
  readonly #record: RowRecord | undefined;
  /** The other rows and cards around it. Only the texts that they begin with count. */
  readonly #outer: Row[];
  #label: string[];
  #titles: string[];
  /** The plain texts around the control when it was last found to be the same. */
  #verified: unknown[] | undefined;

  constructor(control: Element) {
    const rows = rowsAround(control);
    const row = rows.find(({ kind }) => kind !== 'card');
    this.#control = control;
    this.#record = row && recordOf(row, control);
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
    const isSame = this.#isSameRow() && keeps(this.#labelNow(), this.#label) && keeps(this.#titlesNow(), this.#titles);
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
    if (!row || wholeOf(row) === record.whole) return false;
    return record.list.has(wholeOf(row)) || (record.list.get(record.whole) === 1 && tallyOf(row).has(record.whole));
  }

  /** A weaker test than `isSame`, for when the step's own input may have changed the row. */
  isReplaced(): boolean {
    const row = this.#rowNow();
    if (!this.#record) return this.#isLabelElsewhere();
    if (!row) return false;
    if (this.hasMoved()) return true;
    const texts = textsOf(row);
    const words = maskedWords(row, this.#control, this.#record.detail);
    // A row's title may show what is typed into its field.
    const isEcho = texts.some(
      ({ kind, text }) => kind === 'value' && words[0]?.includes(withoutCounts(text)) && /\p{L}/u.test(text),
    );
    return !words.includes(this.title) && !isEcho;
  }

  /**
   * Call it before a step uses the control, and what it returns after the step. That accepts what the control has done
   * to itself, as when "Play" becomes "Pause". "Approve Ana" that becomes "Approve Ben" is for another item.
   */
  beforeUse(): () => void {
    const control = this.#control;
    const before = labelOf(control);
    const others = this.#record ? [] : labelsNear(control);
    const isOwnRow = this.#record
      ? this.#record.isUnique
      : !lineageOf(control).some((each) => matchesSelector(each, ROW));
    return () => {
      const now = labelOf(control);
      const [wordsBefore, wordsNow] = [lettersOf(before), lettersOf(now)];
      const isNextState =
        matchesSelector(control, FIELD) ||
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
    return labelOf(this.#control) !== label && labelsNear(this.#control).includes(label);
  }

  /** Nothing where `textContent` does not tell: for a field, in a shadow root, or beside an unwrapped control. */
  #plainTexts(): unknown[] | undefined {
    const control = this.#control;
    const rows = this.#record ? [this.#record.row, ...this.#outer] : this.#outer;
    if (
      control.getRootNode() !== document ||
      matchesSelector(control, FIELD) ||
      rows.some(({ kind }) => kind === 'unwrapped')
    )
      return undefined;
    const ofRows = rows.map(({ element }) => cached('content', element, () => element.textContent));
    const heading = rows.length || matchesSelector(control, NAVIGATION) ? '' : headingAbove(control);
    return [control.textContent, attributeOf(control, 'aria-label'), control.parentNode, heading, ...ofRows];
  }

  #isSameRow(): boolean {
    const record = this.#record;
    if (!record) return true;
    const row = this.#rowNow();
    if (!row || wholeOf(row) === record.whole) return Boolean(row);
    return !this.hasMoved() && keeps(maskedWords(row, this.#control, record.detail), record.words);
  }

  #rowNow(): Row | undefined {
    const row = this.#record?.row;
    if (!row || row.element.contains(this.#control) || lineageOf(this.#control).includes(row.element)) return row;
    return rowsAround(this.#control).find(({ kind }) => kind !== 'card');
  }

  #labelNow(): string[] {
    // Where rows differ in numbers alone, a number in the control's name tells them apart too.
    return labelTextsOf(this.#control)
      .map((text) => withoutCounts(text, this.#record?.detail))
      .filter(Boolean);
  }

  #titlesNow(): string[] {
    const control = this.#control;
    const inner = this.#record?.row.element;
    if (inner && !this.#outer.length) return [];
    const lineage = lineageOf(control);
    const titles = this.#outer.flatMap((row, index) => {
      if (!lineage.includes(row.element)) return [];
      const lead = leadOf(row, control, inner);
      if (row.kind !== 'card') return lead;
      return lead.find(({ kind }) => kind === 'heading') ?? (inner || index ? [] : lead.slice(0, 1));
    });
    const isAlone = !inner && !this.#outer.length && !matchesSelector(control, NAVIGATION);
    const texts = isAlone ? [headingAbove(control)] : titles.map(({ text }) => text);
    return texts.map((text) => withoutCounts(text)).filter(Boolean);
  }
}

function recordOf(row: Row, control: Element): RowRecord {
  const isApart = (detail: NumberDetail): boolean => tallyOf(row, detail).get(keyOf(row, detail)) === 1;
  const detail = NUMBER_DETAILS.find(isApart) ?? 'identifiers';
  // Half, so that added texts don't push a recorded one past the limit.
  const words = maskedWords(row, control, detail).slice(0, MOST_ROW_TEXTS / 2);
  return { row, detail, isUnique: isApart(detail), words, whole: wholeOf(row), list: tallyOf(row) };
}

/** What a field holds is left out, since a step may fill it. `hasMoved` sees it change places. */
function maskedWords(row: Row, control: Element, detail: NumberDetail): string[] {
  const words = wordsOf(row, control).filter(({ kind }) => kind !== 'value');
  return words.map(({ text }, index) => withoutCounts(text, detail, !index)).filter(Boolean);
}

function wholeOf(row: Row): string {
  return cached('whole', row.element, () =>
    textsOf(row)
      .map(({ text }) => text)
      .join('\n'),
  );
}

function keyOf(row: Row, detail: NumberDetail): string {
  return cached(`key ${detail}`, row.element, () => {
    const words = textsOf(row).filter(isWords);
    return words.map(({ text }, index) => withoutCounts(text, detail, !index)).join('\n');
  });
}

function tallyOf(row: Row, detail?: NumberDetail): Tally {
  const list = lineageOf(row.element)[1] ?? row.element;
  return cached(`tally ${row.kind} ${row.element.localName} ${detail}`, list, () => {
    const tally = new Map<string, number>();
    for (const each of siblingsOf(row)) {
      const key = detail ? keyOf(each, detail) : wholeOf(each);
      tally.set(key, (tally.get(key) ?? 0) + 1);
    }
    return tally;
  });
}

/** A row's words, as far as they come before the list that `inner` is a row of. */
function leadOf(row: Row, control: Element, inner: Element | undefined): DomText[] {
  const words = wordsOf(row, control).filter(({ kind }) => kind !== 'value');
  if (!inner || !row.element.contains(inner)) return words;
  const isInList = ({ holder }: DomText): boolean =>
    lineageOf(holder).some((each) => each.parentNode === inner.parentNode && each.localName === inner.localName);
  const end = words.findIndex(isInList);
  return end < 0 ? words : words.slice(0, end);
}

/** The labels of the nearest controls that are nested as this one is. */
function labelsNear(control: Element): string[] {
  const lineage = lineageOf(control);
  const path: string[] = [];
  for (const [index, parent] of lineage.slice(1).entries()) {
    path.unshift(lineage[index]?.localName ?? '');
    const labels = labelsAlong(parent, path);
    if (labels.length > 1) return labels.flat();
  }
  return [];
}

function lettersOf(text: string): string[] {
  return text.match(/\p{L}+/gu) ?? [];
}

/** Whether `now` still has all of `before`, in that order. */
function keeps(now: readonly string[], before: readonly string[]): boolean {
  let place = 0;
  return before.every((text) => {
    place = now.indexOf(text, place) + 1;
    return place > 0;
  });
}
