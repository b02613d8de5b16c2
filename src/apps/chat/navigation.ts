import { PageRegistry } from '../../hub/page-registry.js';
import { baselineBeforeOpen, waitUntilSettled } from '../../hub/settling.js';
import { attachCurrentPage, type CurrentPageOptions } from '../../sources/document/current-page.js';
import { sleep, waitForValue } from '../../util/waiting.js';

/** How long the chat delays its next model request for a navigation that has started. */
export const MAX_LEAVING_MS = 10_000;

/** A form's submission, or a framework's redirect, begins a moment after the tool has returned. */
const NAVIGATION_START_MS = 50;

/** Detects that a navigation away from the page has started, long before the page unloads. */
export class UnloadWatcher {
  #beganAt = -Infinity;

  /**
   * Starts watching, and returns the function that stops. A permanent listener would keep the page out of Firefox's
   * back/forward cache.
   */
  watch(): () => void {
    const begin = (): void => {
      this.#beganAt = performance.now();
    };
    addEventListener('beforeunload', begin);
    return () => removeEventListener('beforeunload', begin);
  }

  /** A download or a canceled navigation also fires `beforeunload` but never unloads the page, hence the time limit. */
  get #msLeft(): number {
    return this.#beganAt + MAX_LEAVING_MS - performance.now();
  }

  get isUnderWay(): boolean {
    return this.#msLeft > 0;
  }

  /** Waits while a navigation is pending, so that the model is not sent the tools of a page that is about to unload. */
  async waitIfUnloading(): Promise<void> {
    await sleep(NAVIGATION_START_MS);
    if (this.isUnderWay) await sleep(this.#msLeft);
  }
}

/** Waits until this page has loaded and its tools have settled, as the hub does after it opens a page. */
export async function waitForPageTools(ownTools: CurrentPageOptions['ownTools'], signal: AbortSignal): Promise<void> {
  await pageLoaded();
  // Use a separate registry. The chat's own would assign tool names before the page has configured the element.
  const directory = new PageRegistry();
  const before = baselineBeforeOpen(directory);
  const { page, refresh, close } = attachCurrentPage(directory, { ownTools });
  await refresh();
  await waitUntilSettled(directory, page, before, signal).finally(close);
}

async function pageLoaded(): Promise<void> {
  const onChange = (listener: () => void): (() => void) => {
    addEventListener('load', listener);
    return () => removeEventListener('load', listener);
  };
  await waitForValue(onChange, () => document.readyState === 'complete', MAX_LEAVING_MS);
}
