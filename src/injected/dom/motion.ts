// Scrolling, and waiting for animations and DOM changes.
import type { ScrollDirection } from '../../core/step.js';
import { ChangeWatcher } from './change-watcher.js';
import { elementAtPoint, selfAndAncestors } from './elements.js';
import { panWindow } from './visual-viewport.js';

/** How much of the viewport one scroll moves. The overlap keeps content from being skipped under a fixed bar. */
const SCROLL_FRACTION = 0.85;
const FRAME_MS = 16;
/** A step may give up before it moves the mouse, and then never ends the watch. */
const MAX_HOVER_WATCH_MS = 1000;
/** CSS properties whose animation can't change a snapshot. */
const COSMETIC =
  /color|shadow|outline|background|border|decoration|^(offset|computedOffset|easing|composite|fill|stroke)$/i;

/**
 * Scrolls the container that the mouse wheel would scroll over the target, or over the page. Returns whether anything
 * moved.
 */
export function scrollContainer(target: Element | undefined, direction: ScrollDirection): boolean {
  const isSideways = direction === 'left' || direction === 'right';
  const scrolls = (element: Element): boolean =>
    isSideways ? element.scrollWidth > element.clientWidth + 1 : element.scrollHeight > element.clientHeight + 1;
  const overflowOf = (element: Element): string => getComputedStyle(element)[isSideways ? 'overflowX' : 'overflowY'];
  const page = document.scrollingElement ?? document.documentElement;
  const isPageLocked = [document.documentElement, document.body].some((each) => overflowOf(each) === 'hidden');
  const start =
    target ?? (scrolls(page) && !isPageLocked ? page : (elementAtPoint(innerWidth / 2, innerHeight / 2) ?? page));
  const box = selfAndAncestors(start).find((each) => scrolls(each) && /auto|scroll/.test(overflowOf(each))) ?? page;

  const positions = (): string => [box, page].map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]).join();
  const before = positions();
  const step = SCROLL_FRACTION * (isSideways ? box.clientWidth : box.clientHeight);
  const distance = /top|bottom/.test(direction) ? box.scrollHeight : step;
  const by = { [isSideways ? 'left' : 'top']: /up|left|top/.test(direction) ? -distance : distance };
  box.scrollBy({ ...by, behavior: 'instant' });
  // The body's overflow often propagates to the viewport, in which case the page has to be scrolled.
  if (box === document.body && positions() === before) page.scrollBy({ ...by, behavior: 'instant' });
  const hasScrolled = positions() !== before;
  const mayPan = (box === page || box === document.body) && (!hasScrolled || /top|bottom/.test(direction));
  return (mayPan && panWindow(by)) || hasScrolled;
}

export function nextAnimationFrame(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => resolve()));
}

/**
 * Starts to watch for a reaction to the mouse, and returns the function that waits for it. A document that has stayed
 * as it was for an animation frame needs no further frame to show that nothing in it moves.
 */
export function watchHover(): () => Promise<void> {
  const watcher = new ChangeWatcher(MAX_HOVER_WATCH_MS);
  const firstFrame = nextAnimationFrame();
  return async () => {
    await firstFrame;
    const isAtRest =
      !watcher.mayHaveChanged &&
      watcher.roots.every((root) => root.getAnimations().every(({ playState }) => playState !== 'running'));
    watcher.stop();
    if (!isAtRest) await nextAnimationFrame();
  };
}

/** Resolves when an element is added to or removed from the document, or after `ms`. */
export function nextDomChange(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    };
    const hasElement = ({ addedNodes, removedNodes }: MutationRecord): boolean =>
      [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
    const observer = new MutationObserver((records) => records.some(hasElement) && finish());
    const timer = setTimeout(finish, ms);
    observer.observe(document, { childList: true, subtree: true });
  });
}

function affectsSnapshot(effect: AnimationEffect | null): boolean {
  const frames = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
  return frames.some((frame) => Object.keys(frame).some((name) => !COSMETIC.test(name)));
}

/** Whether an animation of the element or an ancestor has just started, and so has not moved it yet. */
export function hasStartingAnimation(element: Element): boolean {
  return selfAndAncestors(element)
    .flatMap((each) => each.getAnimations())
    .some(
      ({ playState, currentTime, effect }) =>
        playState === 'running' && Number(currentTime) < FRAME_MS && affectsSnapshot(effect),
    );
}

/**
 * Milliseconds until the animations that could change a snapshot end. One longer than `maxMs` is taken for decoration.
 */
export function remainingAnimationMs(maxMs: number): number {
  const remaining = document.getAnimations().map(({ effect, playState, currentTime }) => {
    const end = Number(effect?.getComputedTiming().endTime);
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !(end <= maxMs)) return 0;
    // Ignore elements without text, such as ripples and spinners.
    if (!effect.target?.textContent?.trim() && !effect.target?.shadowRoot) return 0;
    return affectsSnapshot(effect) ? end - Number(currentTime) : 0;
  });
  return remaining.reduce((most, ms) => Math.max(most, ms), 0);
}
