import type { MocksDriver } from '../../../core/mocks.js';
import type { Progress } from '../../../core/progress.js';
import { runUnlessAborted } from '../../../util/waiting.js';
import type { CdpTabHandle } from '../tab-handle.js';
import type { TabSessions } from '../tab-sessions.js';
import { TabMocks } from './mocking/tab-mocks.js';

const mocksOfTabs = new WeakMap<TabSessions, TabMocks>();

/** The `mocks` part of a tab's driver. */
export function createMocks(tab: CdpTabHandle, { signal }: Progress): MocksDriver {
  return {
    list: () => mocksOfTabs.get(tab.sessions)?.active ?? [],
    async set(mocks, permission) {
      const ofTab = mocksOfTabs.get(tab.sessions) ?? new TabMocks(tab);
      mocksOfTabs.set(tab.sessions, ofTab);
      await runUnlessAborted(signal, () => ofTab.set(mocks, permission));
    },
  };
}
