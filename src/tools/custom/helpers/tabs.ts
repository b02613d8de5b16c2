// The helpers that go to addresses, and from tab to tab.

import type { Protocol } from 'devtools-protocol';
import { isBlankUrl, restrictsSites } from '../../../core/url-policy.js';
import { ignore } from '../../../util/ignore.js';
import { BROWSER_PAGE_URL, requireAllowedUrl, urlDenial } from './allowed-urls.js';
import { flagOf, targetIdOf, textOf } from './arguments.js';
import type { CustomToolCall, Helper } from './call.js';
import { sessionIdOf } from './target-session.js';

type TargetInfo = Protocol.Target.TargetInfo;

interface TabInfo {
  targetId: string;
  title: string;
  url: string;
}

/** How long a tab gets to show its document, or to be gone. */
const TAB_CHANGE_TIMEOUT_MS = 5000;

async function allTargets({ clock, homeTab }: CustomToolCall): Promise<TargetInfo[]> {
  const { root } = homeTab.tab.connection;
  return (await clock.reply('Target.getTargets', () => root.send('Target.getTargets', {}))).targetInfos;
}

/** Those that --allow-site leaves out are not even named. */
export async function listAllowedTargets(call: CustomToolCall): Promise<TargetInfo[]> {
  return (await allTargets(call)).filter(
    ({ url }) => !restrictsSites(call.progress.permissions.urls) || !urlDenial(call.progress, url),
  );
}

export async function findAllowedTarget(call: CustomToolCall, targetId: string): Promise<TargetInfo> {
  const target = (await listAllowedTargets(call)).find((each) => each.targetId === targetId);
  if (!target) throw new Error('No target with given id found: it has closed, or --allow-site leaves it out.');
  return target;
}

function infoOf({ targetId, title, url }: TargetInfo): TabInfo {
  return { targetId, title, url };
}

/** Over pagewire's own session, since a tab that is out of bounds can still be led away. */
export async function navigate(
  call: CustomToolCall,
  targetId: string,
  request: Protocol.Page.NavigateRequest,
): Promise<Protocol.Page.NavigateResponse> {
  const url = requireAllowedUrl(call.progress, request.url);
  const seat = await call.lease(targetId);
  const { id, session } = seat.tab;
  // The link is to hear of what the navigation brings.
  if (!seat.denial(targetId)) await call.session(targetId);
  const frameId = request.frameId ?? targetId;
  if (frameId !== id) seat.assertAllowed();
  // A server that has not answered would take the page away under a later call.
  const stop = (): unknown => session.sendMayFail('Page.stopLoading');
  const { signal } = call.progress;
  const send = (): Promise<Protocol.Page.NavigateResponse> => {
    signal.addEventListener('abort', stop);
    const reply = session.send('Page.navigate', { ...request, url, frameId });
    return reply.finally(() => signal.removeEventListener('abort', stop));
  };
  const wasOutOfBounds = Boolean(seat.denial());
  const reply = await seat.guardNavigation(() => call.clock.reply('Page.navigate', send));
  // The reply comes a moment before the new document does.
  if (wasOutOfBounds && !reply.errorText) await call.clock.until(TAB_CHANGE_TIMEOUT_MS, () => !seat.denial());
  return reply;
}

export async function openTab(call: CustomToolCall, url: string): Promise<string> {
  const targetId = await call.clock.reply('Target.createTarget', call.browser.openTab);
  await show(call, targetId, url);
  return targetId;
}

async function show(call: CustomToolCall, targetId: string, url: string): Promise<void> {
  const { frames } = (await call.session(targetId)).lease.tab;
  if (isBlankUrl(url)) return;
  const { errorText } = await navigate(call, targetId, { url });
  if (!errorText)
    await call.clock.until(TAB_CHANGE_TIMEOUT_MS, () => !isBlankUrl(frames.get(targetId)?.facts.url ?? ''));
}

export const TAB_HELPERS = {
  gotoUrl: (call, url) => navigate(call, call.currentTabId, { url: textOf(url, 'url') }),

  async listTabs(call, includeChrome?): Promise<TabInfo[]> {
    const hasAll = flagOf(includeChrome ?? true, 'includeChrome');
    const tabs = (await listAllowedTargets(call)).filter(({ type, subtype }) => type === 'page' && !subtype);
    return tabs.filter(({ url }) => hasAll || !BROWSER_PAGE_URL.test(url)).map(infoOf);
  },

  currentTab: async (call): Promise<TabInfo> => infoOf(await findAllowedTarget(call, call.currentTabId)),

  async switchTab(call, target): Promise<string> {
    const targetId = targetIdOf(target);
    const { lease, assertAllowed } = await call.session(targetId);
    assertAllowed();
    if (lease.tab.id !== targetId) throw new Error('That is a frame, and no tab. Give its id to js as targetId.');
    call.currentTabId = targetId;
    return sessionIdOf(targetId);
  },

  async newTab(call, given): Promise<string> {
    const url = requireAllowedUrl(call.progress, given ?? 'about:blank');
    const current = await TAB_HELPERS.currentTab(call).catch(ignore());
    if (current && isBlankUrl(current.url) && !isBlankUrl(url)) await show(call, current.targetId, url);
    else call.currentTabId = await openTab(call, url);
    return call.currentTabId;
  },

  closeTab(call, target): Promise<void> {
    const targetId = targetIdOf(target ?? call.currentTabId);
    const openTabs = async (): Promise<string[]> =>
      (await allTargets(call)).flatMap((each) => (each.type === 'page' && !each.subtype ? each.targetId : []));
    return call.enqueueInput(async () => {
      const seat = await call.lease(targetId);
      seat.assertAllowed();
      if (seat.tab.id !== targetId) throw new Error('That is a frame, and no tab.');
      if ((await openTabs()).length < 2) throw new Error('That is the last tab, and the browser would end with it.');
      await call.clock.reply('Target.closeTarget', () => call.browser.closeTab(targetId));
      await call.clock.until(TAB_CHANGE_TIMEOUT_MS, async () => !(await openTabs()).includes(targetId));
    });
  },

  async ensureRealTab(call): Promise<TabInfo | null> {
    const tabs = (await TAB_HELPERS.listTabs(call, false)).filter(({ url }) => !urlDenial(call.progress, url));
    const tab = tabs.find(({ targetId }) => targetId === call.currentTabId) ?? tabs[0];
    if (tab) await TAB_HELPERS.switchTab(call, tab);
    return tab ?? null;
  },

  /** One of the current tab comes before those of others. */
  async iframeTarget(call, given) {
    const part = textOf(given, 'The part of the address');
    const frames = (await listAllowedTargets(call)).filter(({ type, url }) => type === 'iframe' && url.includes(part));
    const frame = frames.find(({ targetId }) => call.browser.tabOf(targetId)?.id === call.currentTabId) ?? frames[0];
    return frame ? { ...infoOf(frame), type: frame.type } : null;
  },
} satisfies Record<string, Helper>;
