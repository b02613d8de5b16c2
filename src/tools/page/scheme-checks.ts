import type { Automation } from '../../core/automation.js';
import type { Page } from '../../core/page.js';
import { assertSchemeAccessible, type UrlPolicy } from '../../core/url-policy.js';

/**
 * Wraps a tab's automation so that each use checks the scheme of the tab's address, since a link or the history can
 * lead anywhere. `navigate` is exempt, so that a tab can always be led away.
 */
export function withSchemeChecks({ navigate, ...parts }: Automation, policy: UrlPolicy, page: Page): Automation {
  const checked = Object.entries<(...given: never[]) => Promise<unknown>>(parts).map(([name, part]) => [
    name,
    async (...given: never[]) => {
      assertSchemeAccessible(policy, page);
      const result = await part(...given);
      if (name !== 'act') assertSchemeAccessible(policy, page);
      return result;
    },
  ]);
  return { ...Object.fromEntries(checked), navigate };
}
