// Cuts one part out of a DOM snapshot. The whole document is walked, since an ancestor can hide or clip the part.
import { ariaOf } from '../aria.js';
import { matchesSelector } from '../dom-text.js';
import { selfAndAncestors } from '../elements.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';
import { regionNameOf } from './regions.js';
import { type DomSnapshot, takeSnapshot } from './take-snapshot.js';

/** A heading's section ends with the nearest of these around it. */
const SECTION_BOUNDARY =
  'section, article, main, aside, nav, dialog, fieldset, [role=region], [role=main], [role=tabpanel], [role$=dialog]';
const COVERED_NOTE = 'A dialog or an overlay is in front of this part.';

/** The snapshot of the part of the page that an element stands for: its content, or for a heading its section. */
export function takeSnapshotOfPart(element: Element): DomSnapshot {
  const snapshot = takeSnapshot();
  const { page, layers, deepParts } = snapshot;
  const isInside = (inner: Element): boolean => inner !== element && selfAndAncestors(inner).includes(element);
  const roots = [...layers.map(({ block }) => block), page, ...deepParts];
  const path = pathTo(element, roots);
  const inside = layers.filter(({ block }) => isInside(block.element));
  const nodes: SnapshotNode[] = [];
  if (path) {
    const inFront = layers.slice(0, roots.indexOf(path[0] as SnapshotNode));
    if (inFront.some((layer) => layer.isModal && !inside.includes(layer)))
      nodes.push({ kind: 'note', text: COVERED_NOTE });
    nodes.push(contentOf(path));
  }
  return {
    ...snapshot,
    page: { ...page, nodes },
    layers: inside,
    deepParts: deepParts.filter((node) => 'element' in node && isInside(node.element)),
  };
}

/** The blocks around an element's node, outermost first, and then that node. */
function pathTo(element: Element, nodes: readonly SnapshotNode[]): SnapshotNode[] | undefined {
  for (const node of nodes) {
    if ('element' in node && node.element === element) return [node];
    const rest = node.kind === 'block' && pathTo(element, node.nodes);
    if (rest) return [node, ...rest];
  }
  return undefined;
}

function contentOf(path: readonly SnapshotNode[]): SnapshotNode {
  const node = path.at(-1) as SnapshotNode;
  if (node.kind !== 'block' || node.shape !== 'heading') return node;
  const around = path.slice(0, -1) as SnapshotBlock[];
  const isBoundary = (block: SnapshotBlock): boolean =>
    matchesSelector(block.element, SECTION_BOUNDARY) || /^(sidebar|menu|footer)/.test(regionNameOf(block) ?? '');
  return sectionOf(node, around.findLast(isBoundary) ?? around[0] ?? node, new Set(around));
}

/** What `container` has from a heading up to the next of its level or a higher one, or up to the page's footer. */
function sectionOf(heading: SnapshotBlock, container: SnapshotBlock, around: Set<SnapshotNode>): SnapshotBlock {
  let place: 'before' | 'inside' | 'after' = 'before';
  const endsSection = (block: SnapshotBlock): boolean =>
    block.shape === 'heading' ? levelOf(block) <= levelOf(heading) : /^footer/.test(regionNameOf(block) ?? '');
  const cut = (node: SnapshotNode): SnapshotNode[] => {
    if (node === heading) place = 'inside';
    else if (place === 'inside' && node.kind === 'block' && endsSection(node)) place = 'after';
    if (place !== 'inside' && !around.has(node)) return [];
    if (node.kind !== 'block' || node === heading) return [node];
    // What is left of a list or a table around the heading is neither.
    return [{ ...node, shape: around.has(node) ? 'block' : node.shape, nodes: node.nodes.flatMap(cut) }];
  };
  return cut(container)[0] as SnapshotBlock;
}

function levelOf({ element }: SnapshotBlock): number {
  return Number(ariaOf(element, 'level') ?? element.localName[1]) || 2;
}
