// Reads the rows that a list or a table has drawn.

import type { DrawnCell, DrawnRow, ListView } from '../../../core/collect-script.js';
import { ariaOf } from '../aria.js';
import { elementIdOf, selfAndAncestors } from '../elements.js';
import { ariaIntegerOf, boxOf, hasContent, isBlock } from '../snapshot/blocks.js';
import type { SnapshotBlock } from '../snapshot/nodes.js';
import { takeSnapshotOfPart } from '../snapshot/part.js';
import { layOutTable, type PlacedCell } from '../snapshot/table-layout.js';
import { countHeaderRows, isRow, isTable, partsOf } from '../snapshot/table-rows.js';
import { MERGED } from '../snapshot/tables.js';
import { cellOf } from './cell-text.js';
import { findLists, rowsOfList } from './find-list.js';
import { ListScroller } from './list-scroller.js';
import { LOADING_TEXT } from './loading-signs.js';

const PLACEHOLDER = '[aria-busy=true], [class*=skeleton i], [class*=placeholder i], [class*=shimmer i]';

/** A row before it is measured. */
interface ReadRow {
  block: SnapshotBlock;
  cells: DrawnCell[];
  index?: number;
}

type ReadRows = Pick<ListView, 'header' | 'declaredRows' | 'columns' | 'footerRows'> & { rows: ReadRow[] };

/** The view of the list in a part of the page, what scrolls it, and its lowest row. */
export function readListView(
  part: Element,
  place?: string,
): { view: ListView; scroller: ListScroller; lowestRow?: Element } {
  const { page, layers, isTruncated } = takeSnapshotOfPart(part);
  const [list, rival] = findLists({ ...page, nodes: [...page.nodes, ...layers.map(({ block }) => block)] }, place);
  const block = list?.block ?? page;
  const table = isTable(block) ? readTable(block) : undefined;
  const { rows: read, ...facts } = table ?? readItems(block);
  // The first and last rows and cells may be pinned outside the scroller.
  const middleOf = (some: readonly SnapshotBlock[]): SnapshotBlock | undefined => some[Math.floor(some.length / 2)];
  const middle = middleOf(read.map((row) => row.block));
  const scroller = new ListScroller(middle?.element.parentElement ?? (read.length ? block.element : part));

  const measured = read.map(({ block: row, cells, index }): DrawnRow => {
    // A row whose cells are positioned has no box of its own.
    const own = boxOf(row);
    const { top, bottom, left } = own.height ? own : boxOf(row.nodes.find(isBlock) ?? row);
    const isPlaceholder = cells.length === 1 && LOADING_TEXT.test(cells[0]?.text ?? '');
    const box = {
      top: scroller.toContent(top),
      bottom: scroller.toContent(bottom),
      left: table ? 0 : Math.round(left),
    };
    return { cells: isPlaceholder ? [] : cells, index, ...box };
  });
  // A placeholder may load only when it comes into view, so the rows from there on are left for a later view.
  const { scrollTop, scrollHeight } = scroller.element;
  const end = measured.findIndex(({ cells, top }) => !cells.length && top >= scrollTop + scroller.height);
  const rows = end < 0 ? measured : measured.slice(0, end);
  const isBusy = selfAndAncestors(middle?.element ?? part).some((each) => ariaOf(each, 'busy') === 'true');
  const lowest = measured.reduce((most, row, at) => (row.bottom > (measured[most]?.bottom ?? 0) ? at : most), 0);
  const [lowestRow, bottom = 0] = [read[lowest]?.block.element, measured[lowest]?.bottom];
  const view: ListView = {
    ...facts,
    isTable: Boolean(table),
    rows,
    place: list?.place ?? '',
    firstRowId: read[0] && elementIdOf(read[0].block.element),
    height: scroller.height,
    extent: scrollHeight,
    isLoading: isBusy || rows.some((row) => !row.cells.length && row.bottom > scrollTop),
    roomBelow: end >= 0 ? scrollHeight : lowestRow ? scroller.roomBelow(lowestRow, bottom) : 0,
    hasRoomAbove:
      (measured[0]?.top ?? 0) - Math.max(scroller.toContent(boxOf(block).top), scrollTop) > scroller.height / 2,
    hasRival: Boolean(list && rival && 4 * rival.size > list.size),
    isTruncated,
  };
  return { view, scroller, lowestRow };
}

function isPlaceholder({ element }: SnapshotBlock): boolean {
  if ((ariaOf(element, 'rowindex') ?? ariaOf(element, 'posinset')) !== null) return true;
  return element.matches(PLACEHOLDER) || element.querySelector(PLACEHOLDER) !== null;
}

function readItems(list: SnapshotBlock): ReadRows {
  // Libraries wrap an item in a box that places it.
  const itemOf = (row: SnapshotBlock): Element => {
    const inner = row.nodes.filter(isBlock);
    const isWrapper = inner.length === 1 && ariaOf(row.element, 'posinset') === null;
    return isWrapper ? itemOf(inner[0] as SnapshotBlock) : row.element;
  };
  const all = rowsOfList(list, isPlaceholder).flatMap((block) => {
    const cell = cellOf(block.nodes, 0);
    if (!cell && hasContent(block) && !isPlaceholder(block)) return [];
    return { block, cells: cell ? [cell] : [], item: itemOf(block) };
  });
  const indexes = all.map(({ item }) => ariaIntegerOf(item, 'posinset'));
  const sizes = new Set(all.map(({ item }) => ariaIntegerOf(item, 'setsize')));
  // Each level of a tree, and each group of a list, is a set of its own.
  const isOneSet =
    sizes.size === 1 && indexes.every((index, at) => index !== undefined && index > (indexes[at - 1] ?? -1));
  const [size = -1] = sizes;
  return {
    header: [],
    rows: all.map(({ block, cells }, at) => ({ block, cells, index: isOneSet ? indexes[at] : undefined })),
    declaredRows: sizes.size === 1 && size >= 0 ? size : undefined,
    footerRows: 0,
  };
}

function readTable(table: SnapshotBlock): ReadRows {
  const { rows: all } = partsOf(table);
  const headerCount = countHeaderRows(all);
  const layout = layOutTable(all);
  const cellsOf = (at: number): PlacedCell[] => layout?.rows[at] ?? [];
  const indexOf = (block: SnapshotBlock): number | undefined =>
    isRow(block) ? ariaIntegerOf(block.element, 'rowindex') : undefined;
  const rows: ReadRow[] = [];
  let footerRows = 0;
  for (const [at, { block }] of all.entries()) {
    if (at < headerCount || !(hasContent(block) || isPlaceholder(block))) continue;
    const placed = cellsOf(at);
    const cells = placed.length ? placed.flatMap((cell) => bodyCellOf(cell, at) ?? []) : (cellOf(block.nodes, 0) ?? []);
    const row = { block, cells: [cells].flat(), index: indexOf(block) };
    if (block.element.parentElement?.localName === 'tfoot') footerRows++;
    else if (row.cells.length || isPlaceholder(block)) rows.push(row);
  }
  const indexes = new Set(rows.map(({ index }) => index));
  if (indexes.has(undefined) || indexes.size < rows.length) for (const row of rows) row.index = undefined;

  // ARIA counts the rows of the header and the footer too, but some pages number their data from 1.
  const head = all.slice(0, headerCount).filter(({ block }) => hasContent(block) || indexOf(block));
  const headerEnd = head.reduce((most, { block }) => Math.max(most, indexOf(block) ?? 0), head.length);
  const declared = ariaIntegerOf(table.element, 'rowcount') ?? -1;
  const columnCount = ariaIntegerOf(table.element, 'colcount') ?? -1;
  // A group's header also spans the columns that are not drawn, so a row of the body counts.
  const drawn = cellsOf(all.findLastIndex(({ cells }) => cells.length > 1)).flatMap(columnsOf);
  return {
    header: headerOf(
      Array.from({ length: headerCount }, (_, at) => cellsOf(at)),
      layout?.isIndexed,
    ),
    rows,
    declaredRows: declared < 0 ? undefined : declared - headerEnd - footerRows,
    columns: layout?.isIndexed && columnCount > 0 ? { declared: columnCount, drawn } : undefined,
    footerRows,
  };
}

/** The most columns that a cell of HTML can span. */
const MAX_SPAN = 1000;

function columnsOf({ start, end }: PlacedCell): number[] {
  return Array.from({ length: Math.min(end - start, MAX_SPAN) }, (_, offset) => start + offset);
}

/** A value is written once, so that a sum over a column counts it once. */
function bodyCellOf({ block, row, start }: PlacedCell, at: number): DrawnCell | undefined {
  if (row === at) return cellOf(block.nodes, start);
  return hasContent(block) ? { column: start, text: MERGED.up, plain: '' } : undefined;
}

/** Joins each column's headers from top to bottom, as in `Q1 / Sales`. A title that spans all columns is left out. */
function headerOf(rows: readonly PlacedCell[][], isIndexed = false): DrawnCell[] {
  const columns = new Map<number, DrawnCell[]>();
  const lowest = new Set(rows.findLast((cells) => cells.length > 1)?.flatMap(columnsOf));
  for (const [at, cells] of rows.entries()) {
    // A table with indexes may draw only the columns of one group.
    if (!isIndexed && lowest.size && cells.length === 1 && cells.flatMap(columnsOf).length >= lowest.size) continue;
    for (const placed of cells) {
      const cell = placed.row === at && cellOf(placed.block.nodes, placed.start);
      if (!cell) continue;
      for (const column of columnsOf(placed))
        if (!lowest.size || lowest.has(column)) columns.set(column, [...(columns.get(column) ?? []), cell]);
    }
  }
  const join = (texts: string[]): string => texts.join(' / ').replaceAll('\n', ' ');
  return [...columns].map(([column, cells]) => ({
    column,
    text: join(cells.map(({ text }) => text)),
    plain: join(cells.map(({ text, plain = text }) => plain)),
  }));
}
