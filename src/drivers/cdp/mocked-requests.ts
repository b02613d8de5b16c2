// Which requests a mock has touched. It is apart from the mocks' own code, which is loaded only with the driver.
import type { MockEffect } from '../../core/mocks.js';
import { evictOldest } from '../../util/evict-oldest.js';
import type { TabSessions } from './tab-sessions.js';

const MAX_REMEMBERED_REQUESTS = 1000;

const effects = new WeakMap<TabSessions, Map<string, MockEffect['kind']>>();

/** Remembers what a mock does with a request. `requestId` is that of the `Network` domain. */
export function recordMockEffect(tab: TabSessions, requestId: string, effect: MockEffect['kind']): void {
  const ofTab = effects.get(tab) ?? new Map();
  effects.set(tab, ofTab);
  evictOldest(ofTab.set(requestId, effect), MAX_REMEMBERED_REQUESTS);
}

/** What a mock did with a recent request of the tab, if anything. It is known before the request's response or failure. */
export function mockEffectOn(tab: TabSessions, requestId: string): MockEffect['kind'] | undefined {
  return effects.get(tab)?.get(requestId);
}
