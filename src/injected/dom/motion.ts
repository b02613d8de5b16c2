// Scrolling, and waiting for what moves.
import type { ScrollDirection } from '../../core/step.js';
import { elementAtPoint, selfAndAncestors } from './elements.js';

/** A part of the view stays, so that nothing is passed over under a fixed bar. */
const SCROLL_FRACTION = 0.85;
const FRAME_MS = 16;
/** Properties whose animation changes nothing that a reading tells. */
const COSMETIC =
  /color|shadow|outline|background|border|decoration|^(offset|computedOffset|easing|composite|fill|stroke)$/i;

/** Scrolls what the wheel would scroll there. */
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
  // The body's overflow is often the window's.
  if (box === document.body && positions() === before) page.scrollBy({ ...by, behavior: 'instant' });
  return positions() !== before;
}

export function nextAnimationFrame(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => resolve()));
}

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

/** An animation that has only just begun has not moved anything yet. */
export function hasStartingAnimation(element: Element): boolean {
  return selfAndAncestors(element)
    .flatMap((each) => each.getAnimations())
    .some(
      ({ playState, currentTime, effect }) =>
        playState === 'running' && Number(currentTime) < FRAME_MS && affectsSnapshot(effect),
    );
}

/** Longer animations are the page's decoration, and are not waited for. */
export function remainingAnimationMs(maxMs: number): number {
  const remaining = document.getAnimations().map(({ effect, playState, currentTime }) => {
    const end = Number(effect?.getComputedTiming().endTime);
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !(end <= maxMs)) return 0;
    // A ripple or a spinner has nothing to read.
    if (!effect.target?.textContent?.trim() && !effect.target?.shadowRoot) return 0;
    return affectsSnapshot(effect) ? end - Number(currentTime) : 0;
  });
  return remaining.reduce((most, ms) => Math.max(most, ms), 0);
}
