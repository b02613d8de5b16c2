// Opening and closing a tab for a client, as every front does it.

import { DownloadInsteadOfPage, MAX_DOWNLOAD_WAIT_MS } from '../../core/download.js';
import type { Page } from '../../core/page.js';
import { withTimeout } from '../../util/timeout.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { findBuiltInByRole } from '../built-in-rule.js';
import { toolListHintsForAgent } from '../hints.js';
import type { Hub } from '../hub.js';
import { closeTab, openTab, openTabForUser } from '../tabs.js';
import type { CallRequest } from './call-history.js';
import type { ClientSession } from './client-session.js';

/** The options of `openPage`, besides those of the client's request. */
export interface OpenPageOptions extends CallRequest {
  /** The notes begin with why the page lacks tools, and what an agent can do about that. */
  withHints?: boolean;
  /** The user gave the address to a command. The policy then has no say, and notes about the page omit its number. */
  isUsersAddress?: boolean;
  /** More work for the same answer. A client that gives up during it is told of the tab, as during the opening. */
  afterOpen?(page: Page): Promise<void>;
}

/**
 * Opens a tab, waits until it is ready, and makes it the client's own and current tab. The notes say what else has
 * happened since the client's last answer. There are none if the client has given up, since notes are given once.
 */
export async function openPage(
  hub: Hub,
  session: ClientSession,
  address: string | URL,
  options: OpenPageOptions = {},
): Promise<{ page: Page; notes: string[] }> {
  const { signal, withHints, isUsersAddress, afterOpen } = options;
  const open = async (): Promise<Page> => {
    const opened = await (isUsersAddress
      ? openTabForUser(hub, new URL(address), signal).catch(throwAfterDownload)
      : openTab(hub, address, signal));
    session.ownTabs?.claim(opened);
    session.selectPage(opened);
    if (!signal?.aborted) await afterOpen?.(opened);
    return opened;
  };
  const name = findBuiltInByRole(hub.builtIns, 'opensPages')?.name ?? 'open';
  const page = await (session.history?.trackOpening(name, withoutCredentials(`${address}`), options, open) ?? open());
  if (signal?.aborted) return { page, notes: [] };
  session.changes?.markKnown(page);
  session.changes?.markHintsKnown(page);
  const hints = withHints ? toolListHintsForAgent(hub, page) : [];
  return { page, notes: [...hints, ...session.takeNotes(isUsersAddress ? { page } : undefined)] };
}

/** A command gives no later answer, and its browser ends with it. So a slow download is waited for. */
async function throwAfterDownload(error: unknown): Promise<never> {
  if (!(error instanceof DownloadInsteadOfPage) || !error.download?.ended) throw error;
  const note = `The download had not ended after ${MAX_DOWNLOAD_WAIT_MS / 1000} s, and is broken off.`;
  const last = await withTimeout(MAX_DOWNLOAD_WAIT_MS, error.download.ended);
  throw new DownloadInsteadOfPage(error.url, last ?? { ...error.download, note, hasFailed: true });
}

/** Closes a tab at a client's request, so that its next answer does not report the tab as lost. */
export async function closePage(hub: Hub, session: ClientSession, id: number | string): Promise<void> {
  const page = hub.page(id);
  await closeTab(hub, page);
  session.changes?.markKnown(page);
}
