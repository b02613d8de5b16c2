// Finds the list or the table in a part of the page.
import { roleOf } from '../aria.js';
import { selfAndAncestors } from '../elements.js';
import { hasContent, isBlock } from '../snapshot/blocks.js';
import { isInline, type SnapshotBlock, type SnapshotNode } from '../snapshot/nodes.js';
import { isRow, isTable, unwrap } from '../snapshot/table-rows.js';
import { takeSnapshot } from '../snapshot/take-snapshot.js';

/** Fewer like boxes than this are a list only if their markup says so. */
const MIN_LIKE_ROWS = 3;
/** Boxes of which one has this share of the text, and a longer list in it, only lay out the page. */
const MIN_WRAPPER_SHARE = 0.6;
const TABLE_PART = 'tbody, thead, td, th, [role=rowgroup], [role$=cell], [role$=header]';
const ITEM_ROLE = /^(listitem|option|treeitem|article|row)$/;

/** A table, or the block whose children are a list's rows. */
export interface FoundList {
  block: SnapshotBlock;
  /** Its depth in the part, and its kind of element. */
  place: string;
  rowCount: number;
  /** The length of its text. */
  size: number;
}

/** The lists in a part, the one at `place` or else the largest first. A part that has none is taken for a short one. */
export function findLists(part: SnapshotBlock, place?: string): FoundList[] {
  const lists: FoundList[] = [];
  const visit = (block: SnapshotBlock, depth: number): number => {
    const before = lists.length;
    let [size, largest] = [0, 0];
    for (const node of block.nodes) {
      const own = isBlock(node) ? visit(node, depth + 1) : sizeOf(node);
      size += own;
      largest = Math.max(largest, own);
    }
    const here = placeOf(block, depth);
    const rowCount = here === place ? Infinity : countRows(block);
    if (!rowCount) return size;
    const isLayout = (inner: FoundList): boolean =>
      inner.size >= MIN_WRAPPER_SHARE * size &&
      (inner.place === place || inner.rowCount > rowCount || (isTable(inner.block) && !isTable(block)));
    const inside = lists.slice(before);
    const hasWanted = here !== place && inside.some((inner) => inner.place === place);
    if (hasWanted || (largest >= MIN_WRAPPER_SHARE * size && !hasItems(block) && inside.some(isLayout))) return size;
    lists.splice(before, Infinity, { block, place: here, rowCount, size });
    return size;
  };
  visit(part, 0);
  if (lists.length)
    return lists.sort((a, b) => Number(b.place === place) - Number(a.place === place) || b.size - a.size);
  return [{ block: innermostWrapper(part), place: '', rowCount: 0, size: 0 }];
}

/** The list that an element is a row of, or a text or a control in a row of. Nothing for a larger part, or a heading. */
export function findListAround(element: Element): Element | undefined {
  if (/^(table|grid|treegrid|list|main)$/.test(roleOf(element) ?? '')) return undefined;
  const { page, layers } = takeSnapshot();
  const around = new Set(selfAndAncestors(element));
  const pathIn = (nodes: readonly SnapshotNode[]): SnapshotBlock[] => {
    for (const block of nodes.filter(isBlock)) {
      const rest = around.has(block.element) || block.shape === 'row' ? pathIn(block.nodes) : [];
      if (block.element === element || rest.length) return [block, ...rest];
    }
    return [];
  };
  const [own, ...outer] = pathIn([...layers.map(({ block }) => block), page]).reverse();
  if (!own || own.shape === 'table' || own.shape === 'list') return undefined;
  const isRowPart = ITEM_ROLE.test(roleOf(element) ?? '') ? !findLists(own)[0]?.rowCount : element.matches(TABLE_PART);
  const isLeaf =
    hasContent(own) && own.shape !== 'heading' && own.nodes.every((node) => isInline(node) || !hasContent(node));
  if (!isRowPart && !(isLeaf && countRows(own) === 0)) return undefined;
  let list: SnapshotBlock | undefined;
  for (const block of outer) {
    if (block.shape === 'table' || (countRows(block) && hasItems(block))) return block.element;
    // Without markup, the lines of a card look like a short list too.
    if (countRows(block) > (list ? countRows(list) : MIN_LIKE_ROWS)) list = block;
  }
  return list?.element;
}

/** The children of a list that are its rows. A title above them and a button below them are not. */
export function rowsOfList(list: SnapshotBlock, isPlaceholder: (row: SnapshotBlock) => boolean): SnapshotBlock[] {
  const rows = list.nodes.filter(isBlock).filter((row) => hasContent(row) || isPlaceholder(row));
  const usual = rows[Math.floor(rows.length / 2)];
  if (!usual || rows.length < MIN_LIKE_ROWS) return rows;
  const isAround = ({ element }: SnapshotBlock): boolean =>
    element.localName !== usual.element.localName && element.matches('h1, h2, h3, h4, header, footer, nav, button, a');
  return rows.slice(
    rows.findIndex((row) => !isAround(row)),
    rows.findLastIndex((row) => !isAround(row)) + 1,
  );
}

function sizeOf(node: SnapshotNode): number {
  if (node.kind === 'control') return (node.text || node.name).length;
  return node.kind === 'words' || node.kind === 'image' ? node.text.trim().length : 0;
}

function kindOf({ element }: SnapshotBlock): string {
  return `${element.localName}.${/\S*/.exec(element.getAttribute('class') ?? '')?.[0]}`;
}

/** Classes are left out, since they change with a list's state. */
function placeOf(block: SnapshotBlock, depth: number): string {
  return `${depth} ${block.shape} ${block.element.localName}`;
}

function hasItems({ nodes }: SnapshotBlock): boolean {
  const content = nodes.filter(isBlock).filter(hasContent);
  const items = content.filter(({ element }) => ITEM_ROLE.test(roleOf(element) ?? ''));
  // A page's one article is no list.
  if (items.length === 1 && items[0]?.shape !== 'item') return false;
  return items.length > 0 && 2 * items.length >= content.length;
}

/** 0 for a block that is no list. */
function countRows(block: SnapshotBlock): number {
  if (block.shape === 'table') return unwrap(block.nodes, 'row').filter(isRow).length || 1;
  const content = block.nodes.filter(isBlock).filter(hasContent);
  // The parts of a table are no lists of their own.
  if (!content.length || block.shape === 'row' || (content.some(isRow) && block.element.localName !== 'div')) return 0;
  if (hasItems(block)) return content.length;
  const isLoose = (node: SnapshotNode): boolean => node.kind === 'words' && hasContent(node);
  if (content.length < MIN_LIKE_ROWS || block.nodes.some(isLoose)) return 0;
  const counts = new Map<string, number>();
  // Rows may alternate between two classes.
  const keyOf = content.length > MIN_LIKE_ROWS ? (row: SnapshotBlock): string => row.element.localName : kindOf;
  for (const row of content) counts.set(keyOf(row), (counts.get(keyOf(row)) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return most >= MIN_LIKE_ROWS && 2 * most >= content.length ? content.length : 0;
}

function innermostWrapper(block: SnapshotBlock): SnapshotBlock {
  const content = block.nodes.filter((node) => node.kind !== 'note' && hasContent(node));
  const [only] = content;
  return content.length === 1 && only && isBlock(only) && only.nodes.some(isBlock) ? innermostWrapper(only) : block;
}
