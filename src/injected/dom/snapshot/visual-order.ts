// Puts a block's children in the order in which they are seen, where CSS clearly departs from the DOM's order.
import { boxOf, EDGE_TOLERANCE_PX, hasContent, isAligned, isBlock } from './blocks.js';
import { isInline, type SnapshotBlock, type SnapshotNode } from './nodes.js';

/** How often a grid's area is divided into rows and then into columns. What is left keeps the DOM's order. */
const MAX_GRID_CUTS = 6;

/** A child's box. `start` and `end` grow in the direction of the text, so right-to-left needs no case of its own. */
interface Placed {
  node: SnapshotNode;
  top: number;
  bottom: number;
  start: number;
  end: number;
}

type ElementNode = Extract<SnapshotNode, { element: Element }>;

const floats = new WeakMap<SnapshotNode, string>();

/** Reorders `block.nodes`. `content` is those of them that have content. */
export function orderVisually(
  block: SnapshotBlock,
  content: readonly SnapshotNode[],
  style: CSSStyleDeclaration,
  display: string,
): void {
  // A float's computed display is never inline or that of a table's part.
  if (content.length && !/^(inline|table-|contents)/.test(display)) {
    const cssFloat = style.getPropertyValue('float');
    if (cssFloat !== 'none') floats.set(block, cssFloat);
  }
  if (content.length < 2 || display === 'table-row') return;
  if (arePositioned(content)) orderPositioned(block, content, style);
  else if (display.endsWith('flex')) orderFlexItems(block, content, style);
  else if (display.endsWith('grid')) orderGridItems(block, content.filter(isElementNode), style);
  else if (display.endsWith('table')) orderTableParts(block);
  else if (content.some((node) => floats.has(node))) orderFloats(block, content, style);
}

/** Whether the nodes are elements of one kind that are all placed by coordinates, as the rows of a virtual list are. */
export function arePositioned(nodes: readonly SnapshotNode[]): nodes is SnapshotBlock[] {
  const [first] = nodes;
  if (!first || !isBlock(first) || first.shape === 'inline') return false;
  const { localName } = first.element;
  if (!nodes.every((node) => isBlock(node) && node.element.localName === localName)) return false;
  // A row that stays in its place needs no transform, so one may be without.
  let inFlow = 0;
  return (nodes as SnapshotBlock[]).every(({ element }) => {
    const style = getComputedStyle(element);
    return style.position === 'absolute' || style.transform !== 'none' || ++inFlow < Math.min(2, nodes.length - 1);
  });
}

function isElementNode(node: SnapshotNode): node is ElementNode {
  return 'element' in node;
}

function placeAll(nodes: readonly ElementNode[], { direction }: CSSStyleDeclaration): Placed[] {
  return nodes.map((node) => {
    const { top, bottom, left, right } = boxOf(node);
    return direction === 'rtl'
      ? { node, top, bottom, start: -right, end: -left }
      : { node, top, bottom, start: left, end: right };
  });
}

/** Puts `ordered` into the places that the same nodes have in the block. Other nodes stay where they are. */
function reorder(block: SnapshotBlock, ordered: readonly SnapshotNode[]): void {
  const moved = new Set(ordered);
  let next = 0;
  block.nodes = block.nodes.map((node) => (moved.has(node) ? (ordered[next++] as SnapshotNode) : node));
}

function nodesOf(items: readonly Placed[]): SnapshotNode[] {
  return items.map(({ node }) => node);
}

function orderPositioned(block: SnapshotBlock, rows: readonly SnapshotBlock[], style: CSSStyleDeclaration): void {
  const items = placeAll(rows, style);
  if (items.some(({ top, bottom, start, end }) => top === bottom && start === end)) return;
  items.sort((a, b) => (isAligned(a.top, b.top) ? Math.trunc(a.start - b.start) : a.top - b.top));
  reorder(block, nodesOf(items));
}

function orderFlexItems(block: SnapshotBlock, content: readonly SnapshotNode[], style: CSSStyleDeclaration): void {
  const { flexFlow } = style;
  const orderOf = (node: SnapshotNode): number =>
    isElementNode(node) ? Number(getComputedStyle(node.element).order) : 0;
  const orders = new Map(content.map((node) => [node, orderOf(node)]));
  if (!flexFlow.includes('reverse') && new Set(orders.values()).size === 1) return;

  const isInFlow = (node: SnapshotNode): boolean =>
    isElementNode(node) ? !/absolute|fixed/.test(getComputedStyle(node.element).position) : node.kind === 'words';
  // An inline child has `display: contents`, so its text forms one item with the text beside it.
  if (
    content.some((node) => isBlock(node) && node.shape === 'inline' && node.nodes.some(({ kind }) => kind === 'words'))
  )
    return;
  joinAdjacentWords(block);
  const items = block.nodes.filter((node) => hasContent(node) && isInFlow(node));
  items.sort((a, b) => (orders.get(a) ?? 0) - (orders.get(b) ?? 0));
  const isRow = flexFlow.startsWith('row');
  const isReversed = /(row|column)-reverse/.test(flexFlow);
  const wraps = style.flexWrap !== 'nowrap' && items.every(isElementNode);
  const lines = wraps ? flexLinesOf(placeAll(items, style), isRow, isReversed) : [items];
  if (flexFlow.includes('wrap-reverse')) lines.reverse();
  reorder(
    block,
    lines.flatMap((line) => (isReversed ? line.toReversed() : line)),
  );
}

/** Adjacent texts are one flex item, and so must move together. */
function joinAdjacentWords(block: SnapshotBlock): void {
  const joined: SnapshotNode[] = [];
  for (const node of block.nodes) {
    const last = joined.at(-1);
    if (node.kind === 'words' && last?.kind === 'words')
      Object.assign(last, {
        text: last.text + node.text,
        shown: (last.shown ?? last.text) + (node.shown ?? node.text),
      });
    else joined.push(node);
  }
  block.nodes = joined;
}

/** A flex line ends where the next item is no further along the main axis, or is clear of it on the cross axis. */
function flexLinesOf(items: readonly Placed[], isRow: boolean, isReversed: boolean): SnapshotNode[][] {
  const middleOf = (item: Placed): number => (isRow ? item.start + item.end : item.top + item.bottom);
  const lines: Placed[][] = [];
  for (const item of items) {
    const last = lines.at(-1)?.at(-1);
    const [earlier, later] = isReversed ? [item, last] : [last, item];
    const isClear = earlier && later && (isRow ? isBefore(earlier, later) : isAbove(earlier, later));
    if (isClear && middleOf(earlier) < middleOf(later)) lines.at(-1)?.push(item);
    else lines.push([item]);
  }
  return lines.map(nodesOf);
}

function isAbove(a: Placed, b: Placed): boolean {
  return a.bottom <= b.top + EDGE_TOLERANCE_PX;
}

function isBefore(a: Placed, b: Placed): boolean {
  return a.end <= b.start + EDGE_TOLERANCE_PX;
}

function orderGridItems(block: SnapshotBlock, nodes: readonly ElementNode[], style: CSSStyleDeclaration): void {
  const items = placeAll(nodes, style).filter(({ top, bottom }) => bottom > top);
  // An item at the top of the next column is in order: that is how columns are read.
  const isOutOfOrder = (item: Placed, index: number, all: readonly Placed[]): boolean => {
    const last = all[index - 1];
    if (!last) return false;
    return isAbove(item, last) ? !isBefore(last, item) : isBefore(item, last) && !isAbove(last, item);
  };
  if (!items.some(isOutOfOrder)) return;
  // The box of a sticky item depends on scrolling, and not on its place in the grid.
  const inFlow = items.filter(({ node }) =>
    /static|relative/.test(getComputedStyle((node as ElementNode).element).position),
  );
  if (inFlow.some(isOutOfOrder)) reorder(block, nodesOf(cutIntoBands(inFlow, 0)));
}

/** The recursive XY-cut: divides boxes at the horizontal gaps between them, each part at its vertical gaps, and so on. */
function cutIntoBands(items: readonly Placed[], depth: number): readonly Placed[] {
  if (items.length < 2 || depth === MAX_GRID_CUTS) return items;
  const [from, to] = depth % 2 ? (['start', 'end'] as const) : (['top', 'bottom'] as const);
  const bands: Placed[][] = [];
  const bandOf = new Map<Placed, Placed[]>();
  let edge = Number.NEGATIVE_INFINITY;
  for (const item of items.toSorted((a, b) => a[from] - b[from])) {
    if (item[from] + EDGE_TOLERANCE_PX >= edge) bands.push([]);
    bandOf.set(item, bands.at(-1) as Placed[]);
    edge = Math.max(edge, item[to]);
  }
  for (const item of items) bandOf.get(item)?.push(item);
  return bands.flatMap((band) => cutIntoBands(band, depth + 1));
}

/** The first header group is drawn at the top and the first footer group at the bottom, wherever they are in the DOM. */
function orderTableParts(block: SnapshotBlock): void {
  const parts = block.nodes.filter(isBlock);
  const styles = parts.map(({ shape, element }) => (shape === 'row' ? undefined : getComputedStyle(element)));
  const displays = styles.map((style) => style?.display);
  const [header, footer] = [displays.indexOf('table-header-group'), displays.indexOf('table-footer-group')];
  const rankOf = (index: number): number => {
    if (displays[index] === 'table-caption') return styles[index]?.captionSide === 'bottom' ? 2 : -2;
    return index === header ? -1 : Number(index === footer);
  };
  const ranked = parts.map((part, index) => ({ part, rank: rankOf(index) })).sort((a, b) => a.rank - b.rank);
  reorder(
    block,
    ranked.map(({ part }) => part),
  );
}

/** Floats at the end of a line are seen in reverse, and after a single line of text or the floats that are beside them. */
function orderFloats(block: SnapshotBlock, content: readonly SnapshotNode[], style: CSSStyleDeclaration): void {
  const side = style.direction === 'rtl' ? 'left' : 'right';
  const isAtEnd = (node: SnapshotNode): boolean => floats.get(node) === side || floats.get(node) === 'inline-end';
  const ordered: SnapshotNode[] = [];
  let waiting: Placed[] = [];
  const endLine = (): void => {
    for (const { node } of waiting.reverse()) ordered.push(node);
    waiting = [];
  };
  let ownBox: DOMRect | undefined;
  for (const node of content) {
    const last = waiting.at(-1);
    const [item] = isBlock(node) && (last || isAtEnd(node)) ? placeAll([node], style) : [];
    if (last && item && floats.has(node)) {
      if (!isBefore(item, last) || isAbove(last, item)) endLine();
    } else if (last) {
      // Text has no box here. It is on the float's line if the block ends with that line.
      ownBox ??= boxOf(block);
      const height = last.bottom - last.top;
      const isOneLine = height < 2.5 * Number.parseFloat(style.fontSize);
      // A heading or another line that the float stands beside is read first, and then the float that belongs to it.
      if (isOneLine && item && !isInline(node) && !isAbove(last, item) && item.bottom - item.top < 3 * height) {
        ordered.push(node);
        endLine();
        continue;
      }
      if (!isInline(node) || !isOneLine || ownBox.bottom > last.bottom + 0.9 * height) endLine();
    }
    if (item && isAtEnd(node)) waiting.push(item);
    else ordered.push(node);
  }
  endLine();
  if (ordered.every((node, index) => node === content[index])) return;
  // Each space goes with the node after it, or the words of two inline elements could run together.
  const leading = new Map<SnapshotNode, SnapshotNode[]>();
  let blanks: SnapshotNode[] = [];
  for (const node of block.nodes) {
    if (!hasContent(node)) blanks.push(node);
    else if (!floats.has(node)) {
      leading.set(node, blanks);
      blanks = [];
    }
  }
  block.nodes = [...ordered.flatMap((node) => [...(leading.get(node) ?? []), node]), ...blanks];
}
