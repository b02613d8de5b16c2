import { acquireLock, listHeldLocks, type ReleaseLock } from './locks.js';

export interface SiteLabel {
  id: string;
  name: string;
  createdAt: number;
  /** A temporary site that holds something which would be missed. */
  hasWork?: boolean;
}

export interface TabState {
  activeAt: number;
  /** The site in the tab's frame. */
  showing?: string;
  /** The unsaved sites that it runs, which end with it. */
  temporary: SiteLabel[];
}

export type OpenTab = TabState & { id: string; revision: number };

const PREFIX = 'tab ';

/** Tells the other tabs about this one. Its state is the name of a lock, so it goes when the tab does. */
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

  /** Resolves once every tab can see it. */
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

export function tabLockName(tab: OpenTab): string {
  return PREFIX + JSON.stringify(tab);
}

/** The playground's tabs in this browser, the most recently active first. */
export async function listOpenTabs(): Promise<OpenTab[]> {
  const states = (await listHeldLocks(PREFIX)).map((name): OpenTab => JSON.parse(name.slice(PREFIX.length)));
  const latest = new Map(states.sort((a, b) => a.revision - b.revision).map((tab) => [tab.id, tab]));
  return [...latest.values()].sort((a, b) => b.activeAt - a.activeAt);
}
