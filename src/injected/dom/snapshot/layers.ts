// Finds the dialogs and overlays that are in front of a page.
import { accessibleNameOf } from '../controls.js';
import { elementAtPoint, selfAndAncestors } from '../elements.js';
import { type SnapshotBlock, summarizeNodes } from './nodes.js';

/** A dialog or full-window overlay in front of the page. */
export interface SnapshotLayer {
  block: SnapshotBlock;
  name?: string;
  isModal: boolean;
}

/** Orders layers from the topmost down. A hit test decides, and if it can't, the later one in the document usually is on top. */
export function sortLayers(layers: readonly SnapshotLayer[]): SnapshotLayer[] {
  const heightOf = ({ block, name }: SnapshotLayer): number =>
    2 * Number(isUncovered(block.element)) + Number(name !== undefined);
  return layers.toReversed().sort((a, b) => heightOf(b) - heightOf(a));
}

/** The layer that a block is, if any. `isFixed` says that it or an ancestor has a fixed position. */
export function layerOf(
  block: SnapshotBlock,
  role: string | null,
  isFixed: boolean,
  position: string,
): SnapshotLayer | undefined {
  const { element, nodes } = block;
  const isDialog = role === 'dialog' || role === 'alertdialog';
  if (!isDialog && position !== 'fixed') return undefined;
  const { text, controls, frames } = summarizeNodes(nodes, 1);
  if (!text && !controls && !frames) return undefined;
  if (!isDialog) return fillsWindow(element) ? { block, isModal: true } : undefined;
  const isModal = element.matches(':modal, [aria-modal=true]') || fillsWindow(element);
  return isModal || isFixed || position === 'absolute'
    ? { block, name: accessibleNameOf(element), isModal }
    : undefined;
}

function isUncovered(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const middle = (from: number, to: number, most: number): number => (Math.max(from, 0) + Math.min(to, most)) / 2;
  const hit = elementAtPoint(middle(left, right, innerWidth), middle(top, bottom, innerHeight));
  return hit !== undefined && selfAndAncestors(hit).includes(element);
}

/** Whether the element covers the window, and takes the clicks on it. */
export function fillsWindow(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  const { pointerEvents, zIndex } = getComputedStyle(element);
  return width >= 0.9 * innerWidth && height >= 0.9 * innerHeight && pointerEvents !== 'none' && !(Number(zIndex) < 0);
}
