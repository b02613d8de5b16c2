// Empties the cells of columns with `visibility: collapse`. Cells do not inherit from a `<col>`, so the walk sees them.
import { forgetContent, isBlock } from './blocks.js';
import type { SnapshotBlock } from './nodes.js';
import { layOutTable } from './table-layout.js';
import { partsOf } from './table-rows.js';

export function emptyCollapsedColumns(table: SnapshotBlock): void {
  const ranges: { start: number; end: number }[] = [];
  let count = 0;
  const columns = ':scope > colgroup > col, :scope > colgroup:not(:has(col))';
  for (const column of table.element.querySelectorAll<HTMLTableColElement>(columns)) {
    const { visibility, display } = getComputedStyle(column);
    if (display === 'none') continue;
    const last = ranges.at(-1);
    if (visibility === 'collapse' && last?.end === count) last.end += column.span;
    else if (visibility === 'collapse') ranges.push({ start: count, end: count + column.span });
    count += column.span;
  }
  if (!ranges.length) return;
  const { rows } = partsOf(table);
  for (const cells of layOutTable(rows)?.rows ?? []) {
    let next = 0;
    for (const { block, start, end } of cells) {
      while ((ranges[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next++;
      const range = ranges[next];
      if (!range || start < range.start || end > range.end) continue;
      // A cell may be wrapped together with its row's own control, which stays.
      const cell = block.nodes.filter(isBlock).find(({ element }) => element === block.element) ?? block;
      cell.nodes.length = 0;
      forgetContent([block]);
    }
  }
  forgetContent(rows.map(({ block }) => block));
}
