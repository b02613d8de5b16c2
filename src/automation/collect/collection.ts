import type { DrawnCell, DrawnRow, ListView } from '../../core/collect-script.js';
import {
  type CollectEnding,
  type CollectedCell,
  type CollectedList,
  MAX_COLLECTED_ROWS,
} from '../../core/collected.js';
import { RowSequence } from './row-sequence.js';

/** A cell takes this many characters in an answer besides its text. */
const CELL_OVERHEAD = 3;
/** HTML has no more columns in one span, and every row is as wide as the widest. */
const MAX_COLUMNS = 1000;

/** The rows of all the pages that a `collect` step has read. */
export class Collection {
  /** The page that is being read. */
  page = new RowSequence();
  /** With each press of "Load more". */
  pageCount = 1;
  repeatedPages = 0;
  missingColumns = 0;
  hasShownPage = true;
  /** The characters of the rows that `toList` has given. */
  size = 0;
  readonly #maxSize: number;
  readonly #earlier: RowSequence[] = [];
  readonly #header = new Map<number, DrawnCell>();
  #view: ListView | undefined;
  #hasFooter = false;
  #hasRival = false;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  /** The view that was added last. */
  get view(): ListView | undefined {
    return this.#view;
  }

  /** As `RowSequence.add`, for the page that is being read. */
  add(view: ListView): boolean {
    if (view.rows.length || !this.#view) this.#view = view;
    for (const cell of view.header) this.#header.set(cell.column, cell);
    this.#hasFooter ||= view.footerRows > 0;
    this.#hasRival ||= view.hasRival;
    return this.page.add(view.rows);
  }

  /** Whether a view has the columns of the rows so far. */
  hasColumnsOf({ header, isTable }: ListView): boolean {
    const isSame = ({ column, text }: DrawnCell): boolean => (this.#header.get(column)?.text ?? text) === text;
    return isTable === this.#view?.isTable && header.every(isSame);
  }

  startPage(): void {
    this.#earlier.push(this.page);
    this.page = new RowSequence();
  }

  /** Takes back the latest pages. */
  dropPages(count: number): void {
    for (let left = count; left > 0; left--) this.page = this.#earlier.pop() ?? this.page;
    this.pageCount -= count;
  }

  /** The limit that the rows so far are over, if any. */
  findLimit(): CollectEnding | undefined {
    return this.#withinLimits().limit;
  }

  toList(ending: CollectEnding): CollectedList {
    const { rows, size, limit } = this.#withinLimits();
    this.size = size;
    const pages = [...this.#earlier, this.page];
    const used = new Set([...this.#header.keys(), ...rows.flatMap(({ cells }) => cells.map(({ column }) => column))]);
    const columns = [...used].sort((a, b) => a - b).slice(0, MAX_COLUMNS);
    const inColumns = (cells: readonly DrawnCell[]): CollectedCell[] => {
      const byColumn = new Map(cells.map((cell) => [cell.column, cell]));
      return columns.map((column) => byColumn.get(column) ?? { text: '' });
    };
    // Empty cells count too, or one wide row would make a short table take any amount of memory.
    const fitting = rows.slice(0, Math.floor(this.#maxSize / (CELL_OVERHEAD * columns.length || 1)));
    const cut = limit ?? (fitting.length < rows.length ? ({ reason: 'size-limit' } as const) : undefined);
    return {
      isTable: Boolean(this.#view?.isTable),
      header: this.#header.size ? inColumns([...this.#header.values()]) : undefined,
      rows: fitting.map(({ cells }) => inColumns(cells)),
      pages: this.pageCount,
      ending: cut ?? ending,
      hasShownPage: this.hasShownPage && !cut,
      declaredRows: this.#view?.declaredRows,
      missingColumns: this.missingColumns + used.size - columns.length,
      unloadedRows: pages.reduce((sum, page) => sum + page.rows.filter(({ cells }) => !cells.length).length, 0),
      doubt: pages.find(({ doubt }) => doubt)?.doubt,
      repeatedPages: this.repeatedPages,
      hasFooter: this.#hasFooter,
      hasRival: this.#hasRival,
    };
  }

  #withinLimits(): { rows: DrawnRow[]; size: number; limit?: CollectEnding } {
    const rows: DrawnRow[] = [];
    let size = 0;
    for (const page of [...this.#earlier, this.page])
      for (const row of page.rows) {
        if (!row.cells.length) continue;
        if (rows.length >= MAX_COLLECTED_ROWS) return { rows, size, limit: { reason: 'row-limit' } };
        const own = row.cells.reduce((sum, { text }) => sum + text.length + CELL_OVERHEAD, 0);
        if (size + own > this.#maxSize) return { rows, size, limit: { reason: 'size-limit' } };
        size += own;
        rows.push(row);
      }
    return { rows, size };
  }
}
