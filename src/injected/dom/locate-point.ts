// Finds the element that a target such as `at 50,60` means.
import type { Point } from '../../core/actionability.js';
import type { PointMatch } from '../../core/injected-script.js';
import { widgetRoleOf } from './controls.js';
import { describeElement } from './describe.js';
import { editorAt } from './editor-parts.js';
import { elementAtPoint, isFrameElement, selfAndAncestors } from './elements.js';
import { createItemHandle } from './handles.js';
import { fromWindow, windowSize } from './visual-viewport.js';

/** The innermost element at a point of the viewport. Over the window's scroll bar, that is the root. */
export function hitAt({ x, y }: Point): Element {
  return elementAtPoint(x, y) ?? document.documentElement;
}

/** The control at a point of this document's viewport, or else the innermost element there. */
export function locatePoint({ x, y }: Point): PointMatch {
  const { width, height } = windowSize();
  if (x < 0 || y < 0 || x >= width || y >= height) return { outside: { width, height } };
  const point = fromWindow({ x, y });
  const hit = hitAt(point);
  const isFrame = isFrameElement(hit);
  const mayHoldFrame = isFrame || hit instanceof HTMLObjectElement || hit instanceof HTMLEmbedElement;
  const isControl = (each: Element): boolean =>
    each instanceof HTMLLabelElement || (!(each instanceof HTMLFormElement) && widgetRoleOf(each) !== undefined);
  const ancestors = mayHoldFrame ? [] : selfAndAncestors(hit);
  // A code editor takes its keys in an element that is not under its text.
  const editor = ancestors.map(editorAt).find((each) => each && ancestors.includes(each.surface));
  const element = editor?.input ?? ancestors.find(isControl) ?? hit;
  const inFrame = mayHoldFrame ? pointInFrame(hit as HTMLElement, point) : undefined;
  return { id: createItemHandle(element), line: describeElement(element), isFrame, inFrame };
}

/** Where a frame's own viewport begins in this document's, and by how much it is scaled. */
export function viewportOfFrame(frame: HTMLElement): { origin: Point; scale: Point } {
  const { left, top, width, height } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = { x: width / frame.offsetWidth, y: height / frame.offsetHeight };
  const x = left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale.x;
  const y = top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale.y;
  return { origin: { x, y }, scale };
}

function pointInFrame(frame: HTMLElement, { x, y }: Point): Point {
  const { origin, scale } = viewportOfFrame(frame);
  return { x: (x - origin.x) / scale.x, y: (y - origin.y) / scale.y };
}
