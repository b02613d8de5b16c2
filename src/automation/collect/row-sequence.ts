// Joins the views of one list, which overlap as it scrolls, into one sequence of rows.
import type { DrawnRow } from '../../core/collect-script.js';

/** Boxes this close are in the same place. */
const TOLERANCE_PX = 2;

/** The text by which two rows are compared. */
export function textOfRow({ cells }: DrawnRow): string {
  return cells.map(({ text }) => text).join('\t');
}

/**
 * The rows of a list so far, each once. Text alone can't tell a row that is seen again from another that is alike, so
 * rows are matched by their ARIA indexes, or else by their places and texts together.
 */
export class RowSequence {
  /** Why rows may be missing or doubled: a stretch was never drawn, or rows got other texts between two views. */
  doubt: 'gap' | 'changed' | undefined;
  /** Without a gap between them. */
  #rows: DrawnRow[] = [];
  /** Where each index is in `#rows`. Absent once the indexes have proved useless. */
  #places: Map<number, number> | undefined = new Map();
  /** Indexed rows that do not follow the others yet, such as a pinned total. */
  readonly #apart = new Map<number, DrawnRow>();
  readonly #texts = new Set<string>();

  /** With placeholders. */
  get rows(): DrawnRow[] {
    if (!this.#apart.size) return this.#rows;
    return [...this.#rows, ...this.#apart.values()].sort((a, b) => Number(a.index) - Number(b.index));
  }

  /** The row from which to scroll on. */
  get last(): DrawnRow | undefined {
    return this.#rows.at(-1);
  }

  /** How many rows have followed each other so far. */
  get length(): number {
    return this.#rows.length;
  }

  /** Whether any view has had a row with this text. */
  hasText(text: string): boolean {
    return this.#texts.has(text);
  }

  /** Adds a view's rows. Returns false if they neither overlap nor follow the rows so far. */
  add(view: readonly DrawnRow[]): boolean {
    if (!view.length) return !this.#rows.length;
    for (const row of view) this.#texts.add(textOfRow(row));
    if (this.#places && !this.#fitsIndexes(view, this.#places)) {
      this.#places = undefined;
      this.#apart.clear();
    }
    return this.#places ? this.#addByIndex(view, this.#places) : this.#addByPlace(view);
  }

  /** Goes on with a view that `add` could not join. Returns whether it had further rows. */
  skipGap(view: readonly DrawnRow[]): boolean {
    const { last } = this;
    const later = view.filter(({ top, index }) =>
      this.#places
        ? this.#apart.has(Number(index)) && Number(index) > Number(last?.index)
        : top >= Number(last?.bottom),
    );
    if (!later.length) return false;
    this.doubt = 'gap';
    if (!this.#places) this.#rows = this.#rows.concat(later);
    else this.#takeFollowing(this.#places, Math.min(...later.map(({ index }) => Number(index))));
    return true;
  }

  /** Some pages number only the rows that they have drawn, so that an index moves with the scroll position. */
  #fitsIndexes(view: readonly DrawnRow[], places: Map<number, number>): boolean {
    if (view[0]?.index === undefined) return false;
    const startsOver = view[0].index === this.#rows[0]?.index;
    let [known, moved] = [0, 0];
    for (const row of view) {
      const old = this.#rows[places.get(Number(row.index)) ?? -1];
      if (!old) continue;
      known++;
      if (Math.abs(old.top - row.top) > TOLERANCE_PX && (startsOver || !agree(old, row))) moved++;
    }
    return 2 * moved <= known;
  }

  #addByIndex(view: readonly DrawnRow[], places: Map<number, number>): boolean {
    const { length } = this.#rows;
    const lastIndex = this.last?.index;
    let [known, changed] = [0, 0];
    for (const row of view) {
      const index = Number(row.index);
      const at = places.get(index);
      const old = at === undefined ? this.#apart.get(index) : this.#rows[at];
      if (old) known++;
      if (old && !agree(old, row)) changed++;
      if (at === undefined) this.#apart.set(index, merge(old, row));
      else this.#rows[at] = merge(old, row);
    }
    if (2 * changed > known) this.doubt ??= 'changed';
    this.#takeFollowing(places);
    return this.#rows.length > length || view.some(({ index }) => index === lastIndex);
  }

  /** Moves the rows that follow the last one, or that begin at `from`, into the sequence. */
  #takeFollowing(places: Map<number, number>, from?: number): void {
    for (const [index, row] of [...this.#apart].sort(([a], [b]) => a - b)) {
      const { last } = this;
      if (last && index < Number(last.index)) continue;
      // A filter may leave gaps in the numbers, and none between the rows.
      const follows = !last || index === Number(last.index) + 1 || Math.abs(row.top - last.bottom) <= TOLERANCE_PX;
      if (!follows && index !== from) continue;
      places.set(index, this.#rows.push(row) - 1);
      this.#apart.delete(index);
    }
  }

  #addByPlace(view: readonly DrawnRow[]): boolean {
    const rows = this.#rows;
    const offset = this.#findOffset(view);
    if (offset === undefined) return false;
    const merged = view.map((row, at) => (row.cells.length ? row : merge(rows[offset + at], row)));
    const after = rows.slice(offset + view.length);
    // A last row that has gone was a message or a button, such as "Load more".
    const hasGone = after.length === 1 && offset <= 0;
    this.#rows = rows.slice(0, Math.max(offset, 0)).concat(merged, hasGone ? [] : after);
    return true;
  }

  /** Where in the sequence a view begins. It is below 0 if rows have been put in front. */
  #findOffset(view: readonly DrawnRow[]): number | undefined {
    const rows = this.#rows;
    const { last } = this;
    const first = view[0] as DrawnRow;
    if (!last) return 0;
    const agreesAt = (offset: number): boolean => {
      const [from, to] = [Math.max(offset, 0), Math.min(offset + view.length, rows.length)];
      // The last row may have been a message that the next rows have replaced.
      const end = to === rows.length && to - from > 1 ? to - 1 : to;
      for (let at = from; at < end; at++) if (!agree(rows[at] as DrawnRow, view[at - offset] as DrawnRow)) return false;
      return true;
    };
    const inPlace = rows.findLastIndex((row) => distance(row, first) <= TOLERANCE_PX);
    if (inPlace >= 0 && agreesAt(inPlace)) return inPlace;
    const follows = first.top >= last.bottom - TOLERANCE_PX && first.top - last.bottom < (last.bottom - last.top) / 2;
    if (follows && !view.some((row) => agree(row, last))) return rows.length;

    // Rows move when a list measures their heights, or drops those above them.
    const shifts = [
      ...rows.flatMap((row, at) => (agree(row, first) ? { offset: at, by: distance(row, first) } : [])),
      ...view.flatMap((row, at) =>
        at && agree(row, rows[0] as DrawnRow) ? { offset: -at, by: distance(row, rows[0] as DrawnRow) } : [],
      ),
    ];
    const shift = shifts.sort((a, b) => a.by - b.by).find(({ offset }) => agreesAt(offset));
    // Among like rows, a text says nothing about where a view belongs that is below all the others.
    const isDistinct = [rows, view].every((some) => some.filter((row) => agree(row, first)).length === 1);
    if (shift && (isDistinct || first.top < last.bottom - TOLERANCE_PX)) return shift.offset;
    if (follows) return rows.length;
    if (inPlace < 0) return undefined;
    const overlap = view.slice(0, rows.length - inPlace);
    const changed = overlap.filter((row, at) => !agree(rows[inPlace + at] as DrawnRow, row));
    if (2 * changed.length > overlap.length) this.doubt ??= 'changed';
    return inPlace;
  }
}

function distance(a: DrawnRow, b: DrawnRow): number {
  return Math.abs(a.top - b.top) + Math.abs(a.left - b.left);
}

/** Whether two rows have the same text in each column that both have drawn. A placeholder agrees with any row. */
function agree(a: DrawnRow, b: DrawnRow): boolean {
  if (a.index === undefined && a.cells.length && b.cells.length) return textOfRow(a) === textOfRow(b);
  const texts = new Map(a.cells.map(({ column, text }) => [column, text]));
  return b.cells.every(({ column, text }) => (texts.get(column) ?? text) === text);
}

/** The newer row, with the cells that only the older one has drawn. */
function merge(old: DrawnRow | undefined, row: DrawnRow): DrawnRow {
  if (!old) return row;
  const cells = new Map([...old.cells, ...row.cells].map((cell) => [cell.column, cell]));
  return { ...row, cells: [...cells.values()].sort((a, b) => a.column - b.column) };
}
