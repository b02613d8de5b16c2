// Joins the parts of one table that a page keeps in separate elements: pinned columns, a sticky header, and rows or
// cells that `aria-owns` claims.
import { ariaOf, roleOf } from '../aria.js';
import { selfAndAncestors } from '../elements.js';
import { ariaIntegerOf, boxOf, EDGE_TOLERANCE_PX, forgetContent, hasContent, isAligned, isBlock } from './blocks.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';
import { countHeaderRows, isRow, isTable, partsOf, unwrap } from './table-rows.js';

/** How many levels above a header table the element may be that also contains its body. */
const MAX_HEADER_WRAPPERS = 4;
/** A table with more rows is not the header of another. */
const MAX_HEADER_ROWS = 10;
/** A header table may be wider than its body by a scrollbar. */
const MAX_SCROLLBAR_PX = 20;
/** A row that is no higher has only padding and borders. */
const MAX_FLAT_ROW_PX = 4;
/** A part may own only parts with a higher number, which rules out cycles. */
const PART_LEVELS = new Map<string | null, number>([
  ...['table', 'grid', 'treegrid'].map((role) => [role, 1] as const),
  ['rowgroup', 2],
  ['row', 3],
  ...['cell', 'gridcell', 'columnheader', 'rowheader'].map((role) => [role, 4] as const),
]);

// Parts can be joined only when the walk leaves an element that contains them all. These mark such elements.
const headerWrappers = new WeakSet<Element>();
/** For each such element, the owner of each owned element in it. */
const claims = new WeakMap<Element, Map<Element, Element>>();

/** Joins the parts of tables that are complete once the walk leaves this block. */
export function joinTableParts(block: SnapshotBlock, role: string | null): void {
  const { element } = block;
  const level = PART_LEVELS.get(role);
  if (level && level < 4) recordClaims(element, level);
  const owners = claims.get(element);
  if (owners) moveOwnedParts(block, owners);
  claims.delete(element);
  if (block.shape === 'table') {
    joinSplitRows(block);
    if (isHeaderOnly(block))
      for (const outer of selfAndAncestors(element).slice(1, MAX_HEADER_WRAPPERS + 1)) headerWrappers.add(outer);
  } else if (headerWrappers.delete(element)) joinHeadersToBodies(block);
}

function recordClaims(owner: Element, level: number): void {
  const ids = ariaOf(owner, 'owns');
  if (!ids) return;
  const ancestors = new Set(selfAndAncestors(owner));
  for (const id of ids.trim().split(/\s+/)) {
    const owned = (owner.getRootNode() as Document | ShadowRoot).getElementById(id);
    if (!owned || (PART_LEVELS.get(roleOf(owned)) ?? 0) <= level || owned.querySelector('[aria-owns]')) continue;
    const common = selfAndAncestors(owned).find((each) => ancestors.has(each));
    if (common && common !== owner) claims.set(common, (claims.get(common) ?? new Map()).set(owned, owner));
  }
}

function moveOwnedParts(common: SnapshotBlock, owners: ReadonlyMap<Element, Element>): void {
  const blocks = new Map<Element, { block: SnapshotBlock; parent: SnapshotBlock }>();
  const index = (parent: SnapshotBlock): void => {
    for (const block of parent.nodes.filter(isBlock)) {
      blocks.set(block.element, { block, parent });
      index(block);
    }
  };
  index(common);
  const moves = [...owners].flatMap(([element, ownerElement]) => {
    const [owned, owner] = [blocks.get(element), blocks.get(ownerElement)?.block];
    return owned && owner ? [{ ...owned, owner }] : [];
  });
  const moved = new Set<SnapshotNode>(moves.map(({ block }) => block));
  for (const parent of new Set(moves.map((move) => move.parent)))
    parent.nodes = parent.nodes.filter((node) => !moved.has(node));
  for (const { block, owner } of moves) owner.nodes.push(block);
  forgetContent([common, ...[...blocks.values()].map(({ block }) => block)]);
}

/** A row's box, and the top of the element that it is in. Groups of columns that are side by side share that top. */
interface RowPart {
  row: SnapshotBlock;
  box: DOMRect;
  groupTop: number;
}

/**
 * A grid with pinned columns may draw each row once in every group of columns. The parts are matched by their boxes,
 * because AG Grid gives those of a pinned row different values of `aria-rowindex`.
 */
function joinSplitRows(table: SnapshotBlock): void {
  if (table.element.localName === 'table') return;
  const flat = unwrap(table.nodes, 'row');
  const all = flat.filter(isRow);
  const leaving = rowsFadingOut(table, all);
  const groups = new Set(all.map(({ element }) => element.parentElement));
  if (groups.size < 2 && !leaving.size) return;
  const groupTops = new Map([...groups].map((group) => [group, Math.round(group?.getBoundingClientRect().top ?? 0)]));
  const latest = new Map<string, RowPart[]>();
  const sections = new Map<number, [RowPart, ...RowPart[]][]>();
  for (const row of all.filter(({ element }) => !leaving.has(element))) {
    const part = { row, box: boxOf(row), groupTop: groupTops.get(row.element.parentElement) ?? 0 };
    const key = `${part.groupTop} ${Math.round(part.box.top)}`;
    const line = latest.get(key);
    if (line && continuesRow(line.at(-1) as RowPart, part)) line.push(part);
    else {
      const own: [RowPart] = [part];
      latest.set(key, own);
      if (!sections.get(part.groupTop)?.push(own)) sections.set(part.groupTop, [own]);
    }
  }
  const lines = [...sections.values()].flatMap((section) => section.sort(([a], [b]) => a.box.top - b.box.top));
  if (lines.length === all.length) return;
  const rows = lines.map((parts): SnapshotBlock => {
    const [{ row }] = parts;
    if (parts.length === 1) return row;
    return { ...row, nodes: parts.map((part): SnapshotBlock => ({ ...part.row, shape: 'block' })) };
  });
  const first = flat.findIndex(isRow);
  table.nodes = [...flat.slice(0, first), ...rows, ...flat.slice(first).filter((node) => !isRow(node))];
}

/** A part that is scrolled sideways lies under the pinned ones, so boxes may overlap where the rows have an index. */
function continuesRow(last: RowPart, { row, box }: RowPart): boolean {
  if (!box.height || last.row.element.parentElement === row.element.parentElement) return false;
  const overlap = Math.min(box.right, last.box.right) - Math.max(box.left, last.box.left);
  return overlap <= EDGE_TOLERANCE_PX || ariaIntegerOf(row.element, 'rowindex') !== undefined;
}

/** A grid keeps the rows that a filter or a sort has removed while they fade out, on top of those that replace them. */
function rowsFadingOut(table: SnapshotBlock, rows: readonly SnapshotBlock[]): Set<Element> {
  const own = new Set(rows.map(({ element }) => element));
  const leaving = new Set<Element>();
  for (const animation of table.element.getAnimations({ subtree: true })) {
    const { effect } = animation;
    if (!(animation instanceof CSSTransition && effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
    if (effect.target && own.has(effect.target) && effect.getKeyframes().at(-1)?.opacity === '0')
      leaving.add(effect.target);
  }
  return leaving;
}

function isHeaderOnly(table: SnapshotBlock): boolean {
  if (table.element instanceof HTMLTableElement && table.element.rows.length > MAX_HEADER_ROWS) return false;
  const { rows } = partsOf(table);
  const count = countHeaderRows(rows);
  return count > 0 && !rows.slice(count).some(({ block }) => hasContent(block));
}

/** Libraries make a header sticky by drawing it as a table of its own, right above a table with the same columns. */
function joinHeadersToBodies(wrapper: SnapshotBlock): void {
  const content = unwrap(wrapper.nodes, 'table').filter((node) => node.kind !== 'note' && hasContent(node));
  for (const [index, body] of content.entries()) {
    const header = content[index - 1];
    if (!header || !isTable(header) || !isTable(body) || !isHeaderOnly(header)) continue;
    const [above, below] = [boxOf(header), boxOf(body)];
    if (!isAligned(above.left, below.left) && !isAligned(above.right, below.right)) continue;
    const { rows } = partsOf(body);
    if (Math.abs(above.width - below.width) > MAX_SCROLLBAR_PX || !rows.length) continue;
    // The body may have a flat copy of the header, which only sets the widths of its columns.
    const copies = rows.slice(0, countHeaderRows(rows)).map(({ block }) => block);
    if (copies.some((row) => boxOf(row).height > MAX_FLAT_ROW_PX)) continue;
    for (const row of copies) row.nodes = [];
    forgetContent(copies);
    body.nodes = [...header.nodes, ...body.nodes];
    Object.assign(header, { shape: 'block', nodes: [] });
  }
}
