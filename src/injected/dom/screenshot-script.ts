import type { ScreenshotScript } from '../../core/screenshot.js';
import { AddedFrames } from './added-frames.js';
import { withElement } from './by-id.js';
import { drawLabels } from './draw-labels.js';
import { documentAndShadowRoots, elementById, selfAndAncestors } from './elements.js';
import { GUARD_LIFETIME_MS } from './guard-lifetime.js';
import { isHandleValid } from './handles.js';
import { findRevealedPasswords, RevealedPasswords } from './revealed-passwords.js';
import { barsOver, drawnElementOf, listLabels, measureElement, placeOfFrame } from './screenshot-boxes.js';
import { visibleBox, windowSize } from './visual-viewport.js';

/** Creates the injected script's methods for screenshots. */
export function createScreenshotScript(): ScreenshotScript {
  const animations: Animation[] = [];
  const scrollPositions = new Map<Element, ScrollToOptions>();
  let passwords: RevealedPasswords | undefined;
  let addedFrames: AddedFrames | undefined;
  /** An animation is used because it changes nothing in the DOM. */
  function restyle(element: Element, property: string, value: string): void {
    animations.push(Element.prototype.animate.call(element, { [property]: [value, value] }, GUARD_LIFETIME_MS));
  }
  const mask = (element: Element): void => restyle(element, 'clipPath', 'inset(50%)');
  function keepScrollPositions(element: Element): void {
    for (const each of selfAndAncestors(element))
      if (!scrollPositions.has(each)) scrollPositions.set(each, { left: each.scrollLeft, top: each.scrollTop });
  }
  return {
    viewport() {
      const { width, height } = visibleBox();
      const isScaled = (visualViewport?.scale ?? 1) !== 1;
      const lacksViewportTag = !document.querySelector('meta[name=viewport i]');
      const client = { width, height };
      return { ...(isScaled ? client : windowSize()), client, ratio: devicePixelRatio, isScaled, lacksViewportTag };
    },
    async measureElement(id) {
      const element = elementById(id);
      return element && isHandleValid(id) ? measureElement(element) : undefined;
    },
    placeOfFrame: (frame) => placeOfFrame(frame as HTMLElement),
    listLabels,
    drawLabels,
    maskFrame: (frame) => mask(frame as Element),
    maskPasswords() {
      passwords?.stop();
      addedFrames?.stop();
      passwords = new RevealedPasswords(GUARD_LIFETIME_MS);
      addedFrames = new AddedFrames(GUARD_LIFETIME_MS);
      passwords.fields.forEach(mask);
      return passwords.fields.length > 0;
    },
    hasExposedPassword: () => passwords?.hasFoundOther() ?? findRevealedPasswords().length > 0,
    hasAddedFrame: () => addedFrames?.hasAny() ?? false,
    hideScrollBars() {
      const scrollers = new Set<Element>([document.documentElement]);
      documentAndShadowRoots((element) => {
        if (/auto|scroll/.test(getComputedStyle(element).getPropertyValue('overflow'))) scrollers.add(element);
      });
      for (const element of scrollers) restyle(element, 'scrollbarWidth', 'none');
    },
    hideBarsOver: withElement((element) => {
      const bars = barsOver(element);
      for (const bar of bars) restyle(bar, 'opacity', '0');
      return bars.length > 0;
    }, false),
    keepScrollPositions: (element) => keepScrollPositions(element as Element),
    revealElement: withElement((element) => {
      const drawn = drawnElementOf(element);
      keepScrollPositions(drawn);
      // In the middle, a fixed header is least likely to cover it.
      Element.prototype.scrollIntoView.call(drawn, { block: 'center', inline: 'nearest', behavior: 'instant' });
    }, undefined),
    unmask() {
      passwords?.stop();
      addedFrames?.stop();
      passwords = undefined;
      addedFrames = undefined;
      for (const animation of animations.splice(0)) animation.cancel();
      for (const [element, position] of scrollPositions)
        if (element.scrollLeft !== position.left || element.scrollTop !== position.top)
          element.scrollTo({ ...position, behavior: 'instant' });
      scrollPositions.clear();
    },
  };
}
