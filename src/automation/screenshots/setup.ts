import type { DriverFrame } from '../../core/driver-frame.js';
import { PagewireError } from '../../core/errors.js';
import { MAX_FRAME_BUSY_MS } from '../../core/page.js';
import type { CaptureDriver, FramePlace, Rect } from '../../core/screenshot.js';
import { restrictsSites } from '../../core/url-policy.js';
import { allIgnoringErrors, ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import type { ElementHandle } from '../locators/locator.js';
import { intersect, mapThroughFrames } from './rects.js';

/** How long a frame may take to draw a mask. One of another origin that is outside the window never does. */
const MAX_DRAWING_MS = 1000;

/** Prepares a tab's documents for one screenshot, and puts them back as they were at `restore`. */
export class ScreenshotSetup {
  readonly context: AutomationContext;
  readonly capture: CaptureDriver;
  /** The documents that have been asked to change something. One that is busy may still do so. */
  readonly #asked = new Set<DriverFrame>();
  readonly #stopRendering: (() => void) | undefined;
  /** The frames that are masked whole. */
  #hidden = new Set<DriverFrame>();
  #hasScrolled = false;
  #isRestored = false;

  constructor(context: AutomationContext) {
    const { capture } = context.driver;
    if (!capture) throw new PagewireError('unavailable', context.readOnlyReason);
    this.context = context;
    this.capture = capture;
    this.#stopRendering = capture.keepRendering?.();
  }

  /** Each frame from this one outwards with its parent, up to the main frame. Nothing for one that is not inside that. */
  pathOf(frame: DriverFrame): { child: DriverFrame; parent: DriverFrame }[] | undefined {
    if (frame === this.context.mainFrame()) return [];
    const parent = this.context.driver.frame(frame.parentId ?? '');
    const rest = parent && this.pathOf(parent);
    return rest && [{ child: frame, parent }, ...rest];
  }

  /**
   * The places of the frames on `pathOf`, if all of them are drawn. A frame of another origin that is outside the window
   * is not, and would never answer a question about its layout.
   */
  async placesOf(frame: DriverFrame, window: Rect): Promise<FramePlace[] | undefined> {
    const path = this.pathOf(frame);
    const places: FramePlace[] = [];
    for (const { child, parent } of path?.toReversed() ?? []) {
      const place = await this.capture.callOnFrameElement(parent, child, 'placeOfFrame');
      const shown = place && mapThroughFrames(place.shown, places);
      const isForeign = child.facts.origin !== this.context.mainFrame().facts.origin;
      if (!shown || (isForeign && !intersect(shown, window))) return undefined;
      places.unshift(place);
    }
    return path && places;
  }

  /** Scrolls an element into view, in its own document and in those around it. */
  async reveal({ frame, id }: ElementHandle): Promise<void> {
    const path = this.pathOf(frame) ?? [];
    this.#hasScrolled = true;
    for (const { child, parent } of path)
      await this.capture.callOnFrameElement(this.#ask(parent), child, 'keepScrollPositions');
    await this.context.driver.callInjected(this.#ask(frame), 'revealElement', id);
    // A frame in another process passes the scrolling on to its parent, and is drawn only once it is in view.
    for (const each of [...path.map(({ parent }) => parent), frame]) await this.context.nextAnimationFrame(each);
  }

  /**
   * A picture beyond the window has no scroll bar, and the browser lays the page out anew for that. Doing so first keeps
   * measured boxes true, and ending it brings the scroll bar back, which the browser itself does not.
   */
  hideScrollBars(mainFrame: DriverFrame): Promise<void> {
    return this.context.driver.callInjected(this.#ask(mainFrame), 'hideScrollBars');
  }

  /** In a picture beyond the window, a fixed bar would be drawn across the element, wherever the window is. */
  hideBarsOver({ frame, id }: ElementHandle): Promise<boolean> {
    return this.context.driver.callInjected(this.#ask(frame), 'hideBarsOver', id);
  }

  /** Hides revealed passwords, and the frames that are not allowed. Resolves when that has been drawn. */
  async mask(mainFrame: DriverFrame): Promise<void> {
    const { context, capture } = this;
    const { driver } = context;
    // A mask is certain to have been drawn only by the second animation frame.
    const draw = async (frame: DriverFrame): Promise<true> => {
      await driver.callInjected(frame, 'nextAnimationFrame');
      await driver.callInjected(frame, 'nextAnimationFrame');
      return true;
    };
    const maskPasswords = async (frame: DriverFrame): Promise<boolean | undefined> =>
      !(await driver.callInjected(this.#ask(frame), 'maskPasswords')) || withTimeout(MAX_DRAWING_MS, draw(frame));
    const mayShow = async (frame: DriverFrame): Promise<boolean> => {
      if (!frame.parentId || frame === mainFrame) return true;
      if (!context.canReach(frame) || this.#hidden.has(frame)) return false;
      // A frame that can't be searched for passwords, or does not draw their masks, is masked whole.
      return Boolean(await withTimeout(MAX_FRAME_BUSY_MS, maskPasswords(frame)).catch(ignore()));
    };
    const frames = driver.frames();
    const [, ...verdicts] = await Promise.all([maskPasswords(mainFrame), ...frames.map(mayShow)]);
    const hidden = new Set(frames.filter((_, index) => !verdicts[index]));
    this.#hidden = hidden;
    for (let unmasked = [...hidden]; unmasked.length; ) {
      const parents = new Set<DriverFrame>();
      for (const frame of unmasked) {
        const parent = driver.frame(frame.parentId ?? '');
        if (!parent || hidden.has(parent) || !context.canReach(parent)) continue;
        parents.add(parent);
        await capture.callOnFrameElement(this.#ask(parent), frame, 'maskFrame');
      }
      // A parent that does not draw the mask could show what it drew earlier, so it is masked in turn.
      const drawn = await Promise.all(
        [...parents].map((each) => withTimeout(MAX_DRAWING_MS, draw(each)).catch(ignore())),
      );
      unmasked = [...parents].filter((each, index) => !drawn[index] && each.parentId && each !== mainFrame);
      for (const frame of unmasked) hidden.add(frame);
    }
  }

  /** Whether all that `mask` has to hide has stayed hidden since. A page may have made its fields or frames anew. */
  async haveMasksHeld(mainFrame: DriverFrame): Promise<boolean> {
    const { context } = this;
    const hiddenIds = new Set([...this.#hidden].map(({ frameId }) => frameId));
    const { callInjected } = context.driver;
    // A frame may have been drawn and then replaced by one that has no document yet, so its site is not known.
    const isExposed = async (frame: DriverFrame): Promise<boolean> =>
      (await callInjected(frame, 'hasExposedPassword')) ||
      (restrictsSites(context.progress.permissions.urls) && callInjected(frame, 'hasAddedFrame'));
    const isSafe = async (frame: DriverFrame): Promise<boolean> => {
      const path = this.pathOf(frame);
      if (!path?.length || path.some(({ child }) => hiddenIds.has(child.frameId))) return true;
      return (
        context.canReach(frame) && (await withTimeout(MAX_FRAME_BUSY_MS, isExposed(frame)).catch(ignore())) === false
      );
    };
    // The main frame's reply also comes after the report of any frame that it has added.
    if (await isExposed(mainFrame)) return false;
    return (await Promise.all(context.driver.frames().map(isSafe))).every(Boolean);
  }

  /** It waits only where something has been scrolled, since the next step may be for a point. */
  async restore(): Promise<void> {
    this.#isRestored = true;
    const restored = allIgnoringErrors(
      [...this.#asked].map((frame) => this.context.driver.callInjected(frame, 'unmask')),
    );
    if (this.#hasScrolled) await withTimeout(MAX_FRAME_BUSY_MS, restored);
    this.#stopRendering?.();
  }

  /** Work that goes on after the call has given up on it must not change a document again. */
  #ask(frame: DriverFrame): DriverFrame {
    if (this.#isRestored) throw new PagewireError('unavailable', 'The screenshot has ended.');
    this.#asked.add(frame);
    return frame;
  }
}
