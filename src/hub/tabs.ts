// Opening and closing tabs under the policy. These are functions, so that the chat's bundle can leave them out.
import { DownloadInsteadOfPage } from '../core/download.js';
import { PagewireError } from '../core/errors.js';
import type { Page, PageOpener } from '../core/page.js';
import { allowsSite, assertSchemeAllowed, siteNotAllowedError } from '../core/url-policy.js';
import { originOf } from '../util/origin.js';
import { withoutCredentials } from '../util/url-credentials.js';
import { sleep } from '../util/waiting.js';
import { type BuiltInRole, findBuiltInByRole } from './built-in-rule.js';
import type { Hub } from './hub.js';
import { findFlagBlockingBuiltIn, policyDeniedError } from './policy.js';
import { baselineBeforeOpen, waitUntilSettled } from './settling.js';

/** Opens a tab for an agent, and waits until it is ready. The policy has to allow the address, and any redirect's too. */
export async function openTab(hub: Hub, address: string | URL, signal?: AbortSignal): Promise<Page> {
  const url = checkAddress(hub, address);
  const refusal = (destination: string): PagewireError =>
    siteNotAllowedError(`${withoutCredentials(url.href)} leads to ${originOf(destination)}, which`);
  const page = await openTabForUser(hub, url, signal).catch((error) => {
    const source = error instanceof DownloadInsteadOfPage && error.download?.url;
    throw source && !allowsSite(hub.policy, source) ? refusal(source) : error;
  });
  if (hub.pages().includes(page)) return page;
  await page.close?.();
  throw refusal(page.url);
}

/** Opens an address that the user named, in which the policy has no say, and waits until the tab is ready. */
export async function openTabForUser(hub: Hub, url: URL, signal = new AbortController().signal): Promise<Page> {
  const { registry, siteTools } = hub;
  const before = baselineBeforeOpen(registry);
  const opening = openerOf(hub).open(url, signal);
  // The site's saved and custom tools are read from disk while the browser is at work.
  if (siteTools)
    void sleep(0).then(() => {
      siteTools.refresh();
      return siteTools.prepare([url.href]);
    });
  const page = await opening;
  await waitUntilSettled(registry, page, before, signal);
  if (registry.has(page)) return page;
  throw new PagewireError('unavailable', `The tab closed while ${withoutCredentials(url.href)} was loading.`);
}

/** Closes a tab for an agent. It throws for one of the user's that can't be closed, or must not be under --read-only. */
export async function closeTab(hub: Hub, page: Page): Promise<void> {
  assertRoleAllowed(hub, 'closesPages');
  if (!page.close || (hub.policy.readOnly && !page.owned))
    throw new PagewireError('denied', `Page ${page.id} is the user's own tab. Ask them to close it.`);
  await page.close();
}

/** Parses an address as people type it, such as `localhost:3000`. */
export function parseAddress(hub: Hub, typed: string): URL {
  return openerOf(hub).readUrl(typed);
}

/**
 * Parses an address that an agent wants to go to, and throws if the policy rules it out. A string is the agent's own
 * text, and may have only an allowed scheme. A `URL` comes from a program, and may have any.
 */
export function checkAddress(hub: Hub, address: string | URL): URL {
  const url = typeof address === 'string' ? parseAddress(hub, address) : address;
  assertRoleAllowed(hub, 'opensPages');
  if (!allowsSite(hub.policy, url.href)) throw siteNotAllowedError(withoutCredentials(url.href));
  if (typeof address === 'string') assertSchemeAllowed(hub.policy, url);
  return url;
}

function assertRoleAllowed({ builtIns, policy }: Hub, role: BuiltInRole): void {
  const rule = findBuiltInByRole(builtIns, role);
  const flag = rule && findFlagBlockingBuiltIn(policy, rule);
  if (flag) throw policyDeniedError(flag);
}

function openerOf({ opener }: Hub): PageOpener {
  if (!opener) throw new PagewireError('unavailable', 'No page can be opened from here.');
  return opener;
}
