// Recognizes a chart that is drawn with colored boxes, such as the bars of a Gantt chart. It has no text to read.
import { hasContent } from './blocks.js';
import type { SnapshotBlock, SnapshotImage } from './nodes.js';
import { pictureOf } from './pictures.js';

/** An element with this many boxes in it is taken for a chart. */
const MIN_CHART_BOXES = 6;
/** A page computes a bar's size or place from its data, and so has to give it inline. */
const INLINE_GEOMETRY = /(^|[;\s])(width|height|left):/;

/** Counts the boxes of one snapshot. */
export class BoxCharts {
  /** The boxes so far that belong to no chart. */
  boxCount = 0;

  /** Call this when an element has been walked, with `boxCount` from before it. Returns a node if the element is a chart. */
  endElement(element: Element, countBefore: number, block: SnapshotBlock): SnapshotImage | undefined {
    if (this.boxCount === countBefore && isBox(element, block)) this.boxCount++;
    // Boxes that have only the whole page in common are unrelated.
    if (this.boxCount - countBefore < MIN_CHART_BOXES || element.matches('html, body, main')) return undefined;
    this.boxCount = countBefore;
    return { kind: 'image', text: '', picture: pictureOf(element, '', 'graphic') };
  }
}

function isBox(element: Element, block: SnapshotBlock): boolean {
  if (!INLINE_GEOMETRY.test(element.getAttribute('style') ?? '') || block.nodes.some(hasContent)) return false;
  if (!(element instanceof HTMLElement) || !element.offsetWidth || !element.offsetHeight) return false;
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return backgroundColor !== 'rgba(0, 0, 0, 0)' || backgroundImage !== 'none';
}
