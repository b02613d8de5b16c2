// Entry of the bundle that watches for what a page has the browser show outside it. It runs in the page's main world.
import type { BrowserPromptWatcher } from '../../core/browser-prompts.js';
import { PromptWatcher } from '../browser-prompts/watcher.js';

/**
 * Gives the watcher of this document, after starting one if need be. A frame joins the watcher of a same-origin
 * ancestor instead, and gives nothing. Copies of this bundle find each other through an event with the secret name `key`.
 */
export function watch(key: string, isUnattended: boolean): BrowserPromptWatcher | undefined {
  const lookup = new CustomEvent<{ watcher?: PromptWatcher }>(key, { detail: {} });
  for (let view: Window | null | undefined = window; view; view = view.frameElement?.ownerDocument.defaultView) {
    view.dispatchEvent(lookup);
    const { watcher } = lookup.detail;
    if (!watcher) continue;
    watcher.include(window);
    if (view !== window) return undefined;
    watcher.reconnect();
    return watcher;
  }
  const watcher = new PromptWatcher(isUnattended);
  addEventListener(key, (event) => Object.assign((event as CustomEvent).detail, { watcher }), {
    signal: watcher.stopped,
  });
  return watcher;
}
