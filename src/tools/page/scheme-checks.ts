import type { Automation } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { allowsScheme, type Policy } from '../../hub/policy.js';

/** Each look and each step checks anew, since a link or the history can lead anywhere. A tab can always be led away. */
export function withSchemeChecks({ navigate, ...parts }: Automation, policy: Policy, page: Page): Automation {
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

/**
 * The browser's own pages hold its settings and passwords. A file is in a tab of pagewire's only at the user's wish, or
 * by a link in one that is. A folder's list would lead on to every file on the machine.
 */
function assertSchemeAccessible(policy: Policy, { id, url, owned }: Page): void {
  if (/^(about:blank|blob:)/.test(url) || !URL.canParse(url)) return;
  const { protocol, pathname } = new URL(url);
  const scheme = protocol.slice(0, -1);
  if (allowsScheme(policy, scheme) || (owned && scheme === 'file' && !pathname.endsWith('/'))) return;
  const fix = `The user can allow that with --allow-scheme ${scheme}.`;
  throw new PagewireError('denied', `Page ${id} is at a ${protocol} address, which page access leaves alone. ${fix}`);
}
