import type { ScreenshotScript } from '../../core/screenshot.js';
import { isRevealedPassword } from './controls.js';
import { documentAndShadowRoots } from './elements.js';

/** A screenshot mask ends by itself after this long, in case pagewire was killed or disconnected. */
const MAX_MASK_MS = 60_000;

export function createScreenshotScript(): ScreenshotScript {
  const masks: Animation[] = [];
  /** Hides an element from screenshots. An animation is used because it changes nothing in the DOM. */
  function mask(element: Element): void {
    masks.push(element.animate({ clipPath: ['inset(50%)', 'inset(50%)'] }, MAX_MASK_MS));
  }
  return {
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio: devicePixelRatio }),
    maskFrame: (frame) => mask(frame as Element),
    maskPasswords() {
      const fields = documentAndShadowRoots().flatMap((root) =>
        [...root.querySelectorAll('input, textarea')].filter(isRevealedPassword),
      );
      fields.forEach(mask);
      return fields.length > 0;
    },
    unmask() {
      for (const animation of masks.splice(0)) animation.cancel();
    },
  };
}
