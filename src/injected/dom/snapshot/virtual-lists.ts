// Says how many rows a virtual list or a paged table has, and which of them the page has drawn.
import { selfAndAncestors } from '../elements.js';
import { ariaIntegerOf, boxOf, hasContent, isBlock } from './blocks.js';
import { gapNote, type SnapshotBlock, type SnapshotNode, type SnapshotNote } from './nodes.js';
import type { PlacedCell, TableLayout } from './table-layout.js';
import type { TableRow } from './table-rows.js';
import { arePositioned } from './visual-order.js';

/** Fewer like siblings than this are not measured as a list. */
const MIN_MEASURED_ROWS = 4;
/** With more separate ranges of rows than this, a note gives their count only. */
const MAX_LISTED_RANGES = 4;
const LIST_ROLE = /^(list|listbox|tree|feed|menu)$/;
const SCROLL_ADVICE = 'Scroll it to see more.';

/** Like siblings that may be the drawn rows of a virtual list, with what is beside them in the enclosing blocks. */
interface RowRun {
  rows: readonly SnapshotBlock[];
  /** The enclosing blocks, innermost first. */
  wrappers: SnapshotBlock[];
}

const runs = new WeakMap<SnapshotNode, RowRun>();
const described = new WeakSet<SnapshotNode>();

/** Adds a note to a list that has more rows than it draws. `content` is its nodes that have content. */
export function noteMissingRows(
  block: SnapshotBlock,
  content: readonly SnapshotNode[],
  role: string | null,
  style: CSSStyleDeclaration,
): void {
  const items = declaredItemsOf(content, role);
  const note = items ? describeDeclared(block, items) : describeMeasured(block, content, style);
  if (items || note) described.add(block);
  if (note) block.nodes.unshift(note);
}

/** Notes for the rows and columns that a table declares with `aria-rowcount` and `aria-colcount`, but has not drawn. */
export function describeMissingCells(
  table: SnapshotBlock,
  rows: readonly TableRow[],
  headerCount: number,
  layout: TableLayout,
): SnapshotNote[] {
  return [describeTableRows(table, rows, headerCount), describeTableColumns(table, layout)].filter(
    (note) => note !== undefined,
  );
}

function describeTableRows(
  table: SnapshotBlock,
  rows: readonly TableRow[],
  headerCount: number,
): SnapshotNote | undefined {
  const declared = ariaIntegerOf(table.element, 'rowcount');
  if (declared === undefined) return undefined;
  const indexOf = ({ element }: SnapshotBlock): number | undefined => ariaIntegerOf(element, 'rowindex');
  const blocksOf = (some: readonly TableRow[]): SnapshotBlock[] =>
    some.map(({ block }) => block).filter((row) => row.shape === 'row' && (hasContent(row) || indexOf(row)));
  const [header, body] = [blocksOf(rows.slice(0, headerCount)), blocksOf(rows.slice(headerCount))];
  // A row whose index is out of sequence, such as a pinned total, is not one of the counted rows.
  let highest = 0;
  const counted = body.filter((row) => {
    const index = indexOf(row);
    if (index !== undefined && index <= highest) return false;
    highest = index ?? highest;
    return true;
  });
  const indexes = counted.map(indexOf);
  // ARIA counts the header's rows too, but some pages number their data from 1.
  const headerEnd = header.reduce((most, row) => Math.max(most, indexOf(row) ?? 0), header.length);
  const offset = indexes.some((index) => index !== undefined && index <= headerEnd) ? 0 : headerEnd;
  const total = declared < 0 ? undefined : declared - offset;
  if (total !== undefined && total <= body.length) return undefined;
  const positions = indexes.map((index) => index && index - offset);
  return describeCount('table', table, counted, positions, total);
}

function describeTableColumns(table: SnapshotBlock, { rows, isIndexed }: TableLayout): SnapshotNote | undefined {
  const declared = ariaIntegerOf(table.element, 'colcount');
  if (!isIndexed || declared === undefined) return undefined;
  const widthOf = (row: readonly PlacedCell[]): number => row.reduce((sum, { start, end }) => sum + end - start, 0);
  // A group's header also spans the columns that are not drawn, so the last row of cells counts.
  const last = rows.findLast((row) => row.length > 1) ?? [];
  const most = rows.reduce((count, row) => Math.max(count, row.length), widthOf(last));
  if (!most || declared <= most) return undefined;
  // The first and last columns may be pinned outside the scroller.
  const middle = last[Math.floor(last.length / 2)];
  const around = middle ? enclosing(middle.block, table) : [];
  const scrolls = around.some((each) => each.scrollWidth > each.clientWidth + 1 && clips(each));
  return gapNote(
    `This table has ${declared} columns. Shown: ${most}.${scrolls ? ' Scroll it sideways to see more.' : ''}`,
  );
}

/** The items of a list, if they all declare the same `aria-setsize`. */
function declaredItemsOf(content: readonly SnapshotNode[], role: string | null): SnapshotBlock[] | undefined {
  const sizeOf = (node?: SnapshotNode): number | undefined =>
    node && isBlock(node) ? ariaIntegerOf(node.element, 'setsize') : undefined;
  const itemsIn = (nodes: readonly SnapshotNode[]): SnapshotBlock[] =>
    nodes.filter(isBlock).flatMap((node) => {
      if (sizeOf(node) !== undefined) return [node];
      return described.has(node) || /^(list|table|inline)$/.test(node.shape) ? [] : itemsIn(node.nodes);
    });
  const isList = role === null ? content.length > 1 && sizeOf(content[0]) !== undefined : LIST_ROLE.test(role);
  const items = isList ? itemsIn(content) : [];
  const [first] = items;
  // In a tree each level is a set of its own, and a table has `aria-rowcount`.
  const isPeer = (item: SnapshotBlock): boolean =>
    sizeOf(item) === sizeOf(first) && item.shape !== 'row' && (ariaIntegerOf(item.element, 'level') ?? 1) === 1;
  return first && items.every(isPeer) ? items : undefined;
}

function describeDeclared(list: SnapshotBlock, items: readonly SnapshotBlock[]): SnapshotNote | undefined {
  const size = ariaIntegerOf((items[0] as SnapshotBlock).element, 'setsize') ?? -1;
  const positions = items.map(({ element }) => ariaIntegerOf(element, 'posinset'));
  return describeCount('list', list, items, positions, size < 0 ? undefined : size);
}

function describeCount(
  noun: string,
  container: SnapshotBlock,
  rows: readonly SnapshotBlock[],
  positions: readonly (number | undefined)[],
  total: number | undefined,
): SnapshotNote | undefined {
  if (total !== undefined && total <= rows.length) return undefined;
  const size = total === undefined ? 'does not say how many rows it has' : `has ${total} rows`;
  const missing = (total ?? Number.POSITIVE_INFINITY) - rows.length;
  const advice = hasRoomToScroll(container, rows, missing)
    ? SCROLL_ADVICE
    : `${total === undefined ? 'More' : 'The others'} may load later or be on other pages.`;
  return gapNote(`This ${noun} ${size}. Shown: ${formatPositions(positions)}. ${advice}`);
}

function formatPositions(positions: readonly (number | undefined)[]): string {
  const ranges: [number, number][] = [];
  for (const position of positions.map((each) => each ?? 0).sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && position <= last[1] + 1) last[1] = position;
    else ranges.push([position, position]);
  }
  if (!ranges[0] || ranges[0][0] < 1 || ranges.length > MAX_LISTED_RANGES) return `${positions.length} of them`;
  const list = ranges.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(', ');
  return `${positions.length > 1 ? 'rows' : 'row'} ${list}`;
}

/** The elements around a row or a cell, up to its list and the wrappers that hold nothing else but a spacer. */
function enclosing({ element }: SnapshotBlock, container: SnapshotBlock): Element[] {
  const ancestors = selfAndAncestors(element).slice(1);
  let end = ancestors.indexOf(container.element) + 1;
  const isWrapper = (outer?: Element): boolean =>
    outer !== undefined &&
    outer !== document.body &&
    outer.childElementCount <= 3 &&
    [...outer.children].every((child) => child === ancestors[end - 1] || isSpacer(child));
  while (isWrapper(ancestors[end])) end++;
  return ancestors.slice(0, end);
}

function clips(element: Element): boolean {
  return getComputedStyle(element).overflow !== 'visible';
}

function isSpacer(element: Element): boolean {
  const media = 'img, svg, canvas, video, iframe, object, embed';
  return !element.textContent?.trim() && !element.matches(media) && !element.querySelector(media);
}

/** A virtual list keeps space for the rows that it has not drawn, and a paged one does not. */
function hasRoomToScroll(container: SnapshotBlock, rows: readonly SnapshotBlock[], missing: number): boolean {
  // The first and last rows may be pinned outside the scroller.
  const middle = rows[Math.floor(rows.length / 2)];
  if (!middle) return false;
  // A row whose cells are positioned has no height of its own.
  const heightOf = (row: SnapshotBlock): number => boxOf(row).height || boxOf(row.nodes.find(isBlock) ?? row).height;
  const drawn = rows.reduce((sum, row) => sum + heightOf(row), 0);
  const around = enclosing(middle, container);
  const extent = around.reduce((most, each) => Math.max(most, each.scrollHeight), 0);
  const overflows =
    extent > innerHeight || around.some((each) => each.scrollHeight > each.clientHeight + 1 && clips(each));
  const rowHeight = drawn / rows.length;
  return overflows && extent - drawn >= Math.min(0.9 * missing * rowHeight, Math.max(drawn / 2, 4 * rowHeight));
}

/** Estimates the length of a list without ARIA, from a scroller whose content is far taller than its drawn rows. */
function describeMeasured(
  block: SnapshotBlock,
  content: readonly SnapshotNode[],
  style: CSSStyleDeclaration,
): SnapshotNote | undefined {
  const run = runOf(block, content);
  if (!run) return undefined;
  const { element } = block;
  const { rows, wrappers } = run;
  const isScroller = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
  if (!isScroller) {
    // The window scrolls a list of positioned rows that no scroller encloses.
    const scrollsWithWindow = wrappers.length === 1 && arePositioned(rows) && !hasScrollerAround(element);
    if (!scrollsWithWindow) {
      runs.set(block, run);
      return undefined;
    }
  }
  if (rows[0]?.element.closest('[aria-rowcount]')) return undefined;

  const boxes = rows.map(boxOf);
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Number.POSITIVE_INFINITY);
  const drawn = boxes.reduce((most, box) => Math.max(most, box.bottom), top) - top;
  const own = new Set<SnapshotNode>([...rows, ...wrappers]);
  const beside = wrappers.flatMap(({ nodes }) => nodes.filter(isBlock)).filter((node) => !own.has(node));
  const others = beside.filter((node) => hasContent(node) || !isSpacer(node.element)).map(boxOf);
  const heightOf = (some: readonly DOMRect[]): number => some.reduce((sum, { height }) => sum + height, 0);
  const extent = element.scrollHeight - heightOf(others);
  const view = isScroller ? element.clientHeight : innerHeight;
  const fillsView = drawn >= view / 2 && heightOf(boxes) >= 0.7 * drawn;
  if (!drawn || !fillsView || extent < 1.5 * drawn || extent - drawn < 1.1 * view) return undefined;

  const rowHeight = drawn / rows.length;
  const origin = boxOf(block).top + element.clientTop - element.scrollTop;
  const fromBottom = style.flexDirection === 'column-reverse' ? element.scrollHeight - element.clientHeight : 0;
  const above = top - origin + fromBottom - heightOf(others.filter((box) => box.top < top));
  const first = Math.max(Math.round(above / rowHeight), 0) + 1;
  const total = Math.round(extent / rowHeight);
  return gapNote(
    `This list has about ${total} rows. Shown: about rows ${first}–${first + rows.length - 1}. ${SCROLL_ADVICE}`,
  );
}

function hasScrollerAround(element: Element): boolean {
  return selfAndAncestors(element).some(
    (each) => !each.matches('html, body') && each.scrollHeight > each.clientHeight + 1 && clips(each),
  );
}

/** The block's own children if they are alike, or else the longest run of a child that has little beside it. */
function runOf(block: SnapshotBlock, content: readonly SnapshotNode[]): RowRun | undefined {
  if (block.shape === 'row' || !content.every(isBlock)) return undefined;
  if (content.length >= MIN_MEASURED_ROWS) {
    const { localName } = (content[1] as SnapshotBlock).element;
    const rows = content.filter(({ element, shape }) => element.localName === localName && shape !== 'inline');
    return rows.length >= Math.max(MIN_MEASURED_ROWS, content.length - 2) ? { rows, wrappers: [block] } : undefined;
  }
  let longest: RowRun | undefined;
  for (const child of content) {
    const run = runs.get(child);
    if (run && run.rows.length > (longest?.rows.length ?? 0)) longest = run;
  }
  longest?.wrappers.push(block);
  return longest;
}
