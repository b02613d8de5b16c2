// Measures elements for a screenshot.

import { ELEMENT_MARK } from '../../core/injected-script.js';
import type { FramePlace, Label, Rect } from '../../core/screenshot.js';
import { boundingBoxOf } from './dom-text.js';
import { documentAndShadowRoots, elementAtPoint, selfAndAncestors } from './elements.js';
import { referenceIdFor } from './handles.js';
import { viewportOfFrame } from './locate-point.js';
import { clickTargetsOf } from './pointer.js';
import type { SnapshotNode } from './snapshot/nodes.js';
import { isLivePicture } from './snapshot/pictures.js';
import { selectorOf } from './snapshot/source-selector.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { toWindow, visibleBox } from './visual-viewport.js';

/** Makes an observer of the top document report what is outside the window too. */
const WHOLE_PAGE = '10000000px';
/** Where a box is tested for being covered, as fractions of its diagonal. */
const SAMPLES = [0.5, 0.15, 0.85];

/** What a person sees of a control: the element itself, or the label or surface that is drawn in its place. */
export function drawnElementOf(element: Element): Element {
  return clickTargetsOf(element).find((each) => hasSize(boundingBoxOf(each))) ?? element;
}

/** An element's box, and the part of it that no container clips. */
export async function measureElement(
  element: Element,
): Promise<{ box: Rect; shown: Rect; clippedBy?: string } | undefined> {
  const drawn = drawnElementOf(element);
  if (!Element.prototype.checkVisibility.call(drawn, { visibilityProperty: true })) return undefined;
  const shown = (await unclippedBoxes([drawn])).get(drawn);
  return shown && { box: rectOf(boundingBoxOf(drawn)), shown: rectOf(shown), clippedBy: describeClipper(drawn) };
}

function describeClipper(element: Element): string | undefined {
  const own = boundingBoxOf(element);
  const clipper = selfAndAncestors(element)
    .slice(1)
    .find((each) => {
      const { left, top, right, bottom } = boundingBoxOf(each);
      const excess = Math.max(left - own.left, top - own.top, own.right - right, own.bottom - bottom);
      return excess > 1 && each !== document.documentElement && getComputedStyle(each).overflow !== 'visible';
    });
  return clipper && selectorOf(clipper);
}

/** The fixed and sticky boxes of less than half the window's height that overlap an element, and are not part of it. */
export function barsOver(element: Element): Element[] {
  const [own, around] = [boundingBoxOf(element), selfAndAncestors(element)];
  const bars: Element[] = [];
  documentAndShadowRoots((each) => {
    if (!/fixed|sticky/.test(getComputedStyle(each).position)) return;
    const box = boundingBoxOf(each);
    const overlaps = box.left < own.right && box.right > own.left && box.top < own.bottom && box.bottom > own.top;
    const isApart = !around.includes(each) && !selfAndAncestors(each).includes(element);
    if (overlaps && isApart && hasSize(box) && box.height < visibleBox().height / 2) bars.push(each);
  });
  return bars;
}

export async function placeOfFrame(frame: HTMLElement): Promise<FramePlace | undefined> {
  if (!frame.checkVisibility({ visibilityProperty: true }) || !hasSize(boundingBoxOf(frame))) return undefined;
  const shown = (await unclippedBoxes([frame])).get(frame);
  const { origin, scale } = viewportOfFrame(frame);
  return shown && { origin: toWindow(origin), scale, shown: rectOf(shown), isCovered: isCovered(frame, shown) };
}

/** The elements that have a reference in a reading, where they can be seen. */
export async function listLabels(): Promise<Label[]> {
  const { page, layers } = takeSnapshot();
  const elements = new Set([...layers.map(({ block }) => block), page].flatMap(referencedIn));
  const drawn = new Map([...elements].map((element) => [element, drawnElementOf(element)]));
  const boxes = await unclippedBoxes([...drawn.values()]);
  return [...drawn].flatMap(([element, shown]) => {
    const box = boxes.get(shown);
    if (!box || !hasSize(box) || isCovered(element, box)) return [];
    return { text: ELEMENT_MARK + referenceIdFor(element), box: rectOf(box) };
  });
}

function referencedIn(node: SnapshotNode): Element[] {
  if (node.kind === 'block') return node.nodes.flatMap(referencedIn);
  if (node.kind === 'control') return node.isUnseen ? [] : [node.element];
  const picture = node.kind === 'image' && (isLivePicture(node) || !node.picture?.name) && node.picture;
  return picture ? [picture.element] : [];
}

/** Only the browser knows which containers clip a positioned element. It answers at the next frame that it draws. */
function unclippedBoxes(elements: Element[]): Promise<Map<Element, DOMRectReadOnly>> {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(
      (entries) => {
        observer.disconnect();
        resolve(new Map(entries.map(({ target, intersectionRect }) => [target, intersectionRect])));
      },
      { root: document, rootMargin: window === top ? WHOLE_PAGE : '0px' },
    );
    for (const element of elements) observer.observe(element);
    if (!elements.length) resolve(new Map());
  });
}

/** Outside the window nothing can be hit, so nothing counts as covered there. */
function isCovered(element: Element, { x, y, width, height }: DOMRectReadOnly): boolean {
  const own = clickTargetsOf(element);
  const around = selfAndAncestors(element);
  return SAMPLES.every((share) => {
    const hit = elementAtPoint(x + share * width, y + share * height);
    return hit && !around.includes(hit) && !selfAndAncestors(hit).some((each) => own.includes(each));
  });
}

function hasSize({ width, height }: DOMRectReadOnly): boolean {
  return width > 1 && height > 1;
}

function rectOf({ x, y, width, height }: DOMRectReadOnly): Rect {
  return toWindow({ x, y, width, height });
}
