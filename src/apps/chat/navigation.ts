import { PageRegistry } from '../../hub/page-registry.js';
import { baselineBeforeOpen, waitUntilSettled } from '../../hub/settling.js';
import { attachCurrentPage, type CurrentPageOptions } from '../../sources/document/current-page.js';
import { sleep, waitForValue } from '../../util/waiting.js';

/** How long the chat holds an answer back for a navigation that has begun. */
export const MAX_LEAVING_MS = 10_000;

/** A form's submission, or a framework's redirect, begins a moment after the tool has returned. */
const NAVIGATION_START_MS = 50;

/** Notices that the page is being left, long before it goes. */
export class UnloadWatcher {
  #beganAt = -Infinity;

  /** Returns the function that stops. A lasting listener would keep the page out of Firefox's cache. */
  watch(): () => void {
    const begin = (): void => {
      this.#beganAt = performance.now();
    };
    addEventListener('beforeunload', begin);
    return () => removeEventListener('beforeunload', begin);
  }

  /** A download or a canceled navigation begins the same way and never ends, hence the limit. */
  get #msLeft(): number {
    return this.#beganAt + MAX_LEAVING_MS - performance.now();
  }

  get isUnderWay(): boolean {
    return this.#msLeft > 0;
  }

  /** Keeps the model from being asked with the tools of a page that is about to go. */
  async waitIfUnloading(): Promise<void> {
    await sleep(NAVIGATION_START_MS);
    if (this.isUnderWay) await sleep(this.#msLeft);
  }
}

/** Waits as the hub does for a page that it has opened. */
export async function waitForPageTools(ownTools: CurrentPageOptions['ownTools'], signal: AbortSignal): Promise<void> {
  await pageLoaded();
  // Not the chat's own, which would name the tools before the page has set the element up.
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
