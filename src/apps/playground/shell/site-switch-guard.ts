import type { ShellStore } from './state.js';

/**
 * Keeps an agent from acting on the wrong site. Calls of plugins' tools and of page access name no site, and the person
 * may have switched the tab to another site that has the very same tools.
 */
export class SiteSwitchGuard {
  readonly #store: ShellStore;
  #siteId: string | undefined;

  constructor(store: ShellStore) {
    this.#store = store;
  }

  /** Records that the agent knows which site is shown: it has chosen the site, or is being told. */
  acknowledge(): void {
    this.#siteId = this.#store.state.showing;
  }

  /** Called before a call that may change the shown site. It throws for the first call after a switch. */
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
