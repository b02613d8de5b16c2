import type { ShellStore } from './state.js';

/**
 * The site that the agent takes this tab to show. A plugin's tools and page access name no site, and the person may
 * have switched to another that has the very same tools.
 */
export class SiteSwitchGuard {
  readonly #store: ShellStore;
  #siteId: string | undefined;

  constructor(store: ShellStore) {
    this.#store = store;
  }

  /** The agent has chosen the site that is shown, or is told which it is. */
  acknowledge(): void {
    this.#siteId = this.#store.state.showing;
  }

  /** Before a call that may change the shown site. It refuses one call after a switch. */
  assertNotSwitched(): void {
    const [expected, { showing, sites }] = [this.#siteId, this.#store.state];
    this.acknowledge();
    if (!expected || !showing || expected === showing) return;
    const name = JSON.stringify(sites.find(({ id }) => id === showing)?.name);
    throw new Error(
      `Nothing was done: the person has switched this tab from the site ${expected} to ${showing} (${name}). Repeat the call to run it there, or go back with playground_navigate.`,
    );
  }
}
