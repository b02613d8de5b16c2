import { frameAddress } from '../core/frame.js';
import type { MocksAutomation } from '../core/mocks.js';
import { allowsDebugging, debuggingDenial, isBlankUrl } from '../core/url-policy.js';
import type { AutomationContext } from './context.js';

/** Sets a tab's mocks. A mock can put a script into a page, so the policy is asked again for each request. */
export function createMocksAutomation({ driver, progress }: AutomationContext): MocksAutomation {
  const { mocks } = driver;
  if (!mocks) return {};
  const { urls } = progress.permissions;
  const allows = (documents: string[]): boolean => documents.every((url) => allowsDebugging(urls, url));

  /** The tab may have navigated since the hub checked it. An empty tab gets the mocks for its first document. */
  function assertDebuggable(): void {
    const facts = driver.mainFrame()?.facts;
    const denial = facts && !isBlankUrl(facts.url) && debuggingDenial(urls, frameAddress(facts));
    if (denial) throw denial;
  }

  return {
    async listMocks() {
      assertDebuggable();
      return mocks.list();
    },
    async setMocks(wanted, refusalNote) {
      assertDebuggable();
      const current = mocks.list();
      const active = wanted.map(
        (mock) => current.find((each) => each.mock === mock) ?? { mock, matched: 0, refused: 0 },
      );
      await mocks.set(active, { allows, refusalNote });
    },
  };
}
