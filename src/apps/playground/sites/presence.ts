import { acquireLock, listHeldLocks, type ReleaseLock } from './locks.js';

/** What other tabs need to know in order to list a site. */
export interface SiteLabel {
  id: string;
  name: string;
  createdAt: number;
  /** The site is temporary, and has changes that the user would miss. */
  hasWork?: boolean;
}

/** What a playground tab publishes about itself to the other tabs. */
export interface TabState {
  activeAt: number;
  /** The id of the site in the tab's frame. */
  showing?: string;
  /** The unsaved sites that it runs, which end with it. */
  temporary: SiteLabel[];
}

/** A tab's published state, with its id. Of two states of one tab, the higher `revision` is current. */
export type OpenTab = TabState & { id: string; revision: number };

const PREFIX = 'tab ';

/**
 * Publishes this tab's state to the other tabs. The state is the name of a Web Lock, so it vanishes when the tab does.
 */
export class TabPresence {
  readonly tabId: string = crypto.randomUUID();
  readonly #channel = new BroadcastChannel('playground tabs');
  readonly #onChange: () => void;
  #state: OpenTab = { id: this.tabId, revision: 0, activeAt: Date.now(), temporary: [] };
  #held: Promise<ReleaseLock | undefined> | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#channel.onmessage = onChange;
  }

  /** Changes the state. Resolves once every tab can see it. */
  async update(change: Partial<TabState>): Promise<void> {
    this.#state = { ...this.#state, ...change, revision: this.#state.revision + 1 };
    const before = this.#held;
    this.#held = acquireLock(tabLockName(this.#state));
    await this.#held;
    (await before)?.();
    this.#channel.postMessage('changed');
    this.#onChange();
  }
}

/** The name of the Web Lock by which a tab publishes this state. */
export function tabLockName(tab: OpenTab): string {
  return PREFIX + JSON.stringify(tab);
}

/** The playground's tabs in this browser, the most recently active first. */
export async function listOpenTabs(): Promise<OpenTab[]> {
  const states = (await listHeldLocks(PREFIX)).map((name): OpenTab => JSON.parse(name.slice(PREFIX.length)));
  const latest = new Map(states.sort((a, b) => a.revision - b.revision).map((tab) => [tab.id, tab]));
  return [...latest.values()].sort((a, b) => b.activeAt - a.activeAt);
}
