// The helpers that go to addresses, and from tab to tab.

import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../../util/ignore.js';
import { flagOf, targetIdOf, textOf } from './arguments.js';
import { admit, INTERNAL, isBlank, refusalOf } from './bounds.js';
import type { Helper, ToolCall } from './call.js';
import { sessionIdOf } from './link.js';

type TargetInfo = Protocol.Target.TargetInfo;

interface TabInfo {
  targetId: string;
  title: string;
  url: string;
}

/** How long a tab gets to show its document, or to be gone. */
const CHANGE_MS = 5000;

async function allTargets({ clock, home }: ToolCall): Promise<TargetInfo[]> {
  const { root } = home.tab.connection;
  return (await clock.reply('Target.getTargets', () => root.send('Target.getTargets', {}))).targetInfos;
}

/** Those that --allow-site leaves out are not even named. */
export async function targetsOf(call: ToolCall): Promise<TargetInfo[]> {
  return (await allTargets(call)).filter(
    ({ url }) => !call.progress.permissions.allowsUrl || !refusalOf(call.progress, url),
  );
}

export async function targetOf(call: ToolCall, targetId: string): Promise<TargetInfo> {
  const target = (await targetsOf(call)).find((each) => each.targetId === targetId);
  if (!target) throw new Error('No target with given id found: it has closed, or --allow-site leaves it out.');
  return target;
}

function infoOf({ targetId, title, url }: TargetInfo): TabInfo {
  return { targetId, title, url };
}

/** Over pagewire's own session, since a tab that is out of bounds can still be led away. */
export async function navigate(
  call: ToolCall,
  targetId: string,
  request: Protocol.Page.NavigateRequest,
): Promise<Protocol.Page.NavigateResponse> {
  const url = admit(call.progress, request.url);
  const seat = await call.seat(targetId);
  const { id, session } = seat.tab;
  // The link is to hear of what the navigation brings.
  if (!seat.refusal(targetId)) await call.link(targetId);
  const frameId = request.frameId ?? targetId;
  if (frameId !== id) seat.assertInBounds();
  // A server that has not answered would take the page away under a later call.
  const stop = (): unknown => session.sendMayFail('Page.stopLoading');
  const { signal } = call.progress;
  const send = (): Promise<Protocol.Page.NavigateResponse> => {
    signal.addEventListener('abort', stop);
    const reply = session.send('Page.navigate', { ...request, url, frameId });
    return reply.finally(() => signal.removeEventListener('abort', stop));
  };
  const wasOutOfBounds = Boolean(seat.refusal());
  const reply = await seat.fenced(() => call.clock.reply('Page.navigate', send));
  // The reply comes a moment before the new document does.
  if (wasOutOfBounds && !reply.errorText) await call.clock.until(CHANGE_MS, () => !seat.refusal());
  return reply;
}

export async function openTab(call: ToolCall, url: string): Promise<string> {
  const targetId = await call.clock.reply('Target.createTarget', call.home.tab.surroundings.openTab);
  await show(call, targetId, url);
  return targetId;
}

async function show(call: ToolCall, targetId: string, url: string): Promise<void> {
  const { frames } = (await call.link(targetId)).seat.tab;
  if (isBlank(url)) return;
  const { errorText } = await navigate(call, targetId, { url });
  if (!errorText) await call.clock.until(CHANGE_MS, () => !isBlank(frames.get(targetId)?.facts.url ?? ''));
}

export const TABS = {
  gotoUrl: (call, url) => navigate(call, call.currentId, { url: textOf(url, 'url') }),

  async listTabs(call, includeChrome?): Promise<TabInfo[]> {
    const hasAll = flagOf(includeChrome ?? true, 'includeChrome');
    const tabs = (await targetsOf(call)).filter(({ type, subtype }) => type === 'page' && !subtype);
    return tabs.filter(({ url }) => hasAll || !INTERNAL.test(url)).map(infoOf);
  },

  currentTab: async (call): Promise<TabInfo> => infoOf(await targetOf(call, call.currentId)),

  async switchTab(call, target): Promise<string> {
    const targetId = targetIdOf(target);
    const { seat, assertInBounds } = await call.link(targetId);
    assertInBounds();
    if (seat.tab.id !== targetId) throw new Error('That is a frame, and no tab. Give its id to js as targetId.');
    call.currentId = targetId;
    return sessionIdOf(targetId);
  },

  async newTab(call, given): Promise<string> {
    const url = admit(call.progress, given ?? 'about:blank');
    const current = await TABS.currentTab(call).catch(ignore());
    if (current && isBlank(current.url) && !isBlank(url)) await show(call, current.targetId, url);
    else call.currentId = await openTab(call, url);
    return call.currentId;
  },

  closeTab(call, target): Promise<void> {
    const targetId = targetIdOf(target ?? call.currentId);
    const openTabs = async (): Promise<string[]> =>
      (await allTargets(call)).flatMap((each) => (each.type === 'page' && !each.subtype ? each.targetId : []));
    return call.inTurn(async () => {
      const seat = await call.seat(targetId);
      seat.assertInBounds();
      if (seat.tab.id !== targetId) throw new Error('That is a frame, and no tab.');
      if ((await openTabs()).length < 2) throw new Error('That is the last tab, and the browser would end with it.');
      await call.clock.reply('Target.closeTarget', () => seat.tab.surroundings.closeTab(targetId));
      await call.clock.until(CHANGE_MS, async () => !(await openTabs()).includes(targetId));
    });
  },

  async ensureRealTab(call): Promise<TabInfo | null> {
    const tabs = (await TABS.listTabs(call, false)).filter(({ url }) => !refusalOf(call.progress, url));
    const tab = tabs.find(({ targetId }) => targetId === call.currentId) ?? tabs[0];
    if (tab) await TABS.switchTab(call, tab);
    return tab ?? null;
  },

  /** One of the current tab comes before those of others. */
  async iframeTarget(call, given) {
    const part = textOf(given, 'The part of the address');
    const { surroundings } = call.home.tab;
    const frames = (await targetsOf(call)).filter(({ type, url }) => type === 'iframe' && url.includes(part));
    const frame = frames.find(({ targetId }) => surroundings.tabOf(targetId)?.id === call.currentId) ?? frames[0];
    return frame ? { ...infoOf(frame), type: frame.type } : null;
  },
} satisfies Record<string, Helper>;
