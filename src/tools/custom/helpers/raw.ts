// The `cdp` helper.

import type { JsonObject } from '../../../core/tool.js';
import { clip } from '../../../util/text.js';
import { objectOf, textOf } from './arguments.js';
import { admit } from './bounds.js';
import type { ToolCall } from './call.js';
import { CHECKS } from './checks.js';
import { BROWSER_COMMANDS, PAGE_COMMANDS, SITE_DATA_COMMANDS } from './commands.js';
import { sessionIdOf, targetOfSession } from './link.js';
import { navigate, openTab, TABS, targetOf, targetsOf } from './tabs.js';

type Send = (method: string, params: JsonObject) => Promise<unknown>;
/** `targetId` is that of the session which the command was meant for. */
type StandIn = (call: ToolCall, params: JsonObject, targetId: string) => Promise<object>;

const FOR_BROWSER = /^(Target|Browser|SystemInfo|Storage)\./;

/** The commands that pagewire does in its own way, because it has to know of their tabs and sessions. */
const STAND_INS: Record<string, StandIn> = {
  'Target.getTargets': async (call) => ({ targetInfos: await targetsOf(call) }),
  'Target.getTargetInfo': async (call, params, targetId) => ({
    targetInfo: await targetOf(call, textOf(params.targetId ?? targetId, 'targetId')),
  }),
  'Target.createTarget': async (call, { url }) => ({
    targetId: await openTab(call, admit(call.progress, url || 'about:blank')),
  }),
  async 'Target.closeTarget'(call, { targetId }) {
    await TABS.closeTab(call, textOf(targetId, 'targetId'));
    return { success: true };
  },
  async 'Target.activateTarget'(call, { targetId }) {
    await (await call.link(textOf(targetId, 'targetId'))).send('Page.bringToFront');
    return {};
  },
  async 'Target.attachToTarget'(call, params) {
    const targetId = textOf(params.targetId, 'targetId');
    (await call.link(targetId)).assertInBounds();
    return { sessionId: sessionIdOf(targetId) };
  },
  // A target has one session for the whole call, which the other helpers use too.
  'Target.detachFromTarget': async () => ({}),

  'Page.navigate': (call, params, targetId) => navigate(call, targetId, { ...params, url: textOf(params.url, 'url') }),

  /** Only the user agrees to a dialog. The tool learns whether it got the answer that it wanted. */
  async 'Page.handleJavaScriptDialog'(call, { accept }, targetId) {
    const { dialog } = await call.seat(targetId);
    if (!dialog) throw new Error('No dialog is showing.');
    await call.clock.until(Infinity, () => dialog.wasAccepted !== undefined);
    if (dialog.type === 'alert' || dialog.wasAccepted === accept) return {};
    const fix = accept && dialog.type !== 'prompt' ? ' The user can allow OK with --accept-dialogs.' : '';
    throw new Error(`Dialogs are the user's, and this one was answered ${dialog.wasAccepted ? 'OK' : 'Cancel'}.${fix}`);
  },
};

export async function cdp(call: ToolCall, name: unknown, given: unknown, sessionId: unknown): Promise<unknown> {
  const [method, params] = [textOf(name, 'method'), objectOf(given, 'params')];
  const isNamed = sessionId !== undefined && sessionId !== null;
  const targetId = isNamed ? targetOfSession(textOf(sessionId, 'sessionId')) : call.currentId;
  const isForBrowser = !isNamed && (sessionId === null || FOR_BROWSER.test(method));
  if (Object.hasOwn(STAND_INS, method)) return STAND_INS[method]?.(call, params, targetId);

  const isOfPage = PAGE_COMMANDS.has(method) || Object.hasOwn(CHECKS, method);
  if (!isOfPage && !BROWSER_COMMANDS.has(method) && !SITE_DATA_COMMANDS.has(method))
    throw new Error(`${clip(method, 100)} is not among the commands that pagewire lets a custom tool send.`);
  if (SITE_DATA_COMMANDS.has(method) && call.progress.permissions.allowsUrl)
    throw new Error(`${method} reaches the data of every site, which --allow-site rules out.`);
  if (isOfPage && isForBrowser) throw new Error(`${method} goes to a tab. Leave the session out, or name one.`);

  if (isForBrowser || method.startsWith('Target.')) {
    const browser = await call.browser();
    return call.clock.reply(method, () => (browser.send as Send).call(browser, method, params));
  }
  const link = await call.link(targetId);
  return (link.send as Send)(method, (await CHECKS[method]?.(params, call, link)) ?? params);
}
