// The helpers that navigate, and that list, open, switch and close tabs.
import type { Protocol } from 'devtools-protocol';
import { isBlankUrl, restrictsSites } from '../../../core/url-policy.js';
import { ignore } from '../../../util/ignore.js';
import { BROWSER_PAGE_URL, requireAllowedUrl, urlDenial } from './allowed-urls.js';
import { booleanArgument, defineHelper, stringArgument, TAB_ARGUMENT, withDefault } from './arguments.js';
import type { CustomToolCall } from './call.js';
import { sessionIdOf } from './target-session.js';
import { waitForCondition, waitForReply } from './waiting.js';

type TargetInfo = Protocol.Target.TargetInfo;
type TabInfo = Pick<TargetInfo, 'targetId' | 'title' | 'url'>;

/** How long a tab may take to show its new document, or to close. */
const TAB_CHANGE_TIMEOUT_MS = 5000;

function listTargets({ progress, browser }: CustomToolCall): Promise<TargetInfo[]> {
  return waitForReply(progress, 'Target.getTargets', () => browser.targets());
}

/** The browser's CDP targets that a custom tool may know of. Those that --allow-site excludes are not even named. */
export async function listAllowedTargets(call: CustomToolCall): Promise<TargetInfo[]> {
  const isRestricted = restrictsSites(call.progress.permissions.urls);
  return (await listTargets(call)).filter(({ url }) => !isRestricted || !urlDenial(call.progress, url));
}

/** One of `listAllowedTargets`. Throws if it is not among them. */
export async function findAllowedTarget(call: CustomToolCall, targetId: string): Promise<TargetInfo> {
  const target = (await listAllowedTargets(call)).find((each) => each.targetId === targetId);
  if (!target) throw new Error('No target with given id found: it has closed, or --allow-site leaves it out.');
  return target;
}

/** A page with a `subtype`, such as a prerendered one, has no tab of its own. */
function isTab({ type, subtype }: TargetInfo): boolean {
  return type === 'page' && !subtype;
}

function toTabInfo({ targetId, title, url }: TargetInfo): TabInfo {
  return { targetId, title, url };
}

async function listTabs(call: CustomToolCall, includesBrowserPages: boolean): Promise<TabInfo[]> {
  const tabs = (await listAllowedTargets(call)).filter(isTab);
  return tabs.filter(({ url }) => includesBrowserPages || !BROWSER_PAGE_URL.test(url)).map(toTabInfo);
}

/**
 * A custom tool's `Page.navigate`, under the navigation guard. It does not need the tool's session, so a tab at a URL
 * that is not allowed can still be navigated away.
 */
export async function navigateTarget(
  call: CustomToolCall,
  targetId: string,
  request: Protocol.Page.NavigateRequest,
): Promise<Protocol.Page.NavigateResponse> {
  const { progress } = call;
  const url = requireAllowedUrl(progress, request.url);
  const lease = await call.lease(targetId);
  // The tool's session has to be open by now, to receive the navigation's events.
  if (!lease.denial(targetId)) await call.session(targetId);
  const frameId = request.frameId ?? targetId;
  if (frameId !== lease.id) lease.assertAllowed();
  const wasDenied = Boolean(lease.denial());
  const reply = await lease.guardNavigation(() =>
    waitForReply(progress, 'Page.navigate', () => lease.raw.navigate({ ...request, url, frameId }, progress.signal)),
  );
  // The reply comes a moment before the new document does.
  if (wasDenied && !reply.errorText) await waitForCondition(call, TAB_CHANGE_TIMEOUT_MS, () => !lease.denial());
  return reply;
}

/** Opens a tab for a custom tool at a URL that has been checked, and resolves to its target id. */
export async function openTab(call: CustomToolCall, url: string): Promise<string> {
  const targetId = await waitForReply(call.progress, 'Target.createTarget', () => call.browser.openTab());
  await loadInBlankTab(call, targetId, url);
  return targetId;
}

async function loadInBlankTab(call: CustomToolCall, targetId: string, url: string): Promise<void> {
  const { driver } = (await call.session(targetId)).lease;
  if (isBlankUrl(url)) return;
  const { errorText } = await navigateTarget(call, targetId, { url });
  const hasCommitted = (): boolean => !isBlankUrl(driver.frame(targetId)?.facts.url ?? '');
  if (!errorText) await waitForCondition(call, TAB_CHANGE_TIMEOUT_MS, hasCommitted);
}

async function switchTab(call: CustomToolCall, targetId: string): Promise<string> {
  const { lease, assertAllowed } = await call.session(targetId);
  assertAllowed();
  if (lease.id !== targetId) throw new Error('That is a frame, and no tab. Give its id to js as targetId.');
  call.currentTabId = targetId;
  return sessionIdOf(targetId);
}

/** Closes a tab for a custom tool, and waits until it is gone. The browser's last tab is refused. */
export function closeTab(call: CustomToolCall, targetId: string): Promise<void> {
  const listTabIds = async (): Promise<string[]> => (await listTargets(call)).filter(isTab).map((tab) => tab.targetId);
  return call.enqueueInput(async () => {
    const lease = await call.lease(targetId);
    lease.assertAllowed();
    if (lease.id !== targetId) throw new Error('That is a frame, and no tab.');
    if ((await listTabIds()).length < 2) throw new Error('That is the last tab, and the browser would end with it.');
    await waitForReply(call.progress, 'Target.closeTarget', () => call.browser.closeTab(targetId));
    await waitForCondition(call, TAB_CHANGE_TIMEOUT_MS, async () => !(await listTabIds()).includes(targetId));
  });
}

/** The helpers of custom tools that navigate and manage tabs. */
export const TAB_HELPERS = {
  gotoUrl: defineHelper([stringArgument('url')], (call, [url]) => navigateTarget(call, call.currentTabId, { url })),

  listTabs: defineHelper([withDefault(booleanArgument('includeChrome'), true)], (call, [all]) => listTabs(call, all)),

  currentTab: defineHelper([], async (call) => toTabInfo(await findAllowedTarget(call, call.currentTabId))),

  switchTab: defineHelper([TAB_ARGUMENT], (call, [targetId]) => switchTab(call, targetId)),

  newTab: defineHelper([withDefault(stringArgument('url'), 'about:blank')], async (call, [typed]) => {
    const url = requireAllowedUrl(call.progress, typed);
    const current = await findAllowedTarget(call, call.currentTabId).catch(ignore());
    if (current && isBlankUrl(current.url) && !isBlankUrl(url)) await loadInBlankTab(call, current.targetId, url);
    else call.currentTabId = await openTab(call, url);
    return call.currentTabId;
  }),

  closeTab: defineHelper([TAB_ARGUMENT.nullish()], (call, [targetId]) => closeTab(call, targetId ?? call.currentTabId)),

  ensureRealTab: defineHelper([], async (call) => {
    const tabs = (await listTabs(call, false)).filter(({ url }) => !urlDenial(call.progress, url));
    const tab = tabs.find(({ targetId }) => targetId === call.currentTabId) ?? tabs[0];
    if (tab) await switchTab(call, tab.targetId);
    return tab ?? null;
  }),

  /** A frame of the current tab comes before those of other tabs. */
  iframeTarget: defineHelper([stringArgument('The part of the address')], async (call, [part]) => {
    const frames = (await listAllowedTargets(call)).filter(({ type, url }) => type === 'iframe' && url.includes(part));
    const frame = frames.find(({ targetId }) => call.browser.tabIdOf(targetId) === call.currentTabId) ?? frames[0];
    return frame ? { ...toTabInfo(frame), type: frame.type } : null;
  }),
};
