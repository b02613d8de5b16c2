// The `cdp` helper.

import { restrictsSites } from '../../../core/url-policy.js';
import type { JsonObject } from '../../../util/json.js';
import { truncate } from '../../../util/text.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { objectOf, textOf } from './arguments.js';
import type { CustomToolCall } from './call.js';
import { ALLOWED_BROWSER_COMMANDS, ALLOWED_PAGE_COMMANDS, SITE_DATA_COMMANDS } from './cdp-allowlist.js';
import { CDP_PARAM_CHECKS } from './cdp-param-checks.js';
import { findAllowedTarget, listAllowedTargets, navigate, openTab, TAB_HELPERS } from './tabs.js';
import { sessionIdOf, targetIdOfSession } from './target-session.js';

type Send = (method: string, params: JsonObject) => Promise<unknown>;
/** `targetId` is that of the session which the command was meant for. */
type EmulatedCommand = (call: CustomToolCall, params: JsonObject, targetId: string) => Promise<object>;

const BROWSER_DOMAIN = /^(Target|Browser|SystemInfo|Storage)\./;

/** The commands that pagewire does in its own way, because it has to know of their tabs and sessions. */
const EMULATED_COMMANDS: Record<string, EmulatedCommand> = {
  'Target.getTargets': async (call) => ({ targetInfos: await listAllowedTargets(call) }),
  'Target.getTargetInfo': async (call, params, targetId) => ({
    targetInfo: await findAllowedTarget(call, textOf(params.targetId ?? targetId, 'targetId')),
  }),
  'Target.createTarget': async (call, { url }) => ({
    targetId: await openTab(call, requireAllowedUrl(call.progress, url || 'about:blank')),
  }),
  async 'Target.closeTarget'(call, { targetId }) {
    await TAB_HELPERS.closeTab(call, textOf(targetId, 'targetId'));
    return { success: true };
  },
  async 'Target.activateTarget'(call, { targetId }) {
    await (await call.session(textOf(targetId, 'targetId'))).send('Page.bringToFront');
    return {};
  },
  async 'Target.attachToTarget'(call, params) {
    const targetId = textOf(params.targetId, 'targetId');
    (await call.session(targetId)).assertAllowed();
    return { sessionId: sessionIdOf(targetId) };
  },
  // A target has one session for the whole call, which the other helpers use too.
  'Target.detachFromTarget': async () => ({}),

  'Page.navigate': (call, params, targetId) => navigate(call, targetId, { ...params, url: textOf(params.url, 'url') }),

  /** Only the user agrees to a dialog. The tool learns whether it got the answer that it wanted. */
  async 'Page.handleJavaScriptDialog'(call, { accept }, targetId) {
    const { dialog } = await call.lease(targetId);
    if (!dialog) throw new Error('No dialog is showing.');
    await call.clock.until(Infinity, () => dialog.wasAccepted !== undefined);
    if (dialog.type === 'alert' || dialog.wasAccepted === accept) return {};
    const fix = accept && dialog.type !== 'prompt' ? ' The user can allow OK with --accept-dialogs.' : '';
    throw new Error(`Dialogs are the user's, and this one was answered ${dialog.wasAccepted ? 'OK' : 'Cancel'}.${fix}`);
  },
};

export async function cdp(call: CustomToolCall, name: unknown, given: unknown, sessionId: unknown): Promise<unknown> {
  const [method, params] = [textOf(name, 'method'), objectOf(given, 'params')];
  const isNamed = sessionId !== undefined && sessionId !== null;
  const targetId = isNamed ? targetIdOfSession(textOf(sessionId, 'sessionId')) : call.currentTabId;
  const isForBrowser = !isNamed && (sessionId === null || BROWSER_DOMAIN.test(method));
  if (Object.hasOwn(EMULATED_COMMANDS, method)) return EMULATED_COMMANDS[method]?.(call, params, targetId);

  const isOfPage = ALLOWED_PAGE_COMMANDS.has(method) || Object.hasOwn(CDP_PARAM_CHECKS, method);
  if (!isOfPage && !ALLOWED_BROWSER_COMMANDS.has(method) && !SITE_DATA_COMMANDS.has(method))
    throw new Error(`${truncate(method, 100)} is not among the commands that pagewire lets a custom tool send.`);
  if (SITE_DATA_COMMANDS.has(method) && restrictsSites(call.progress.permissions.urls))
    throw new Error(`${method} reaches the data of every site, which --allow-site rules out.`);
  if (isOfPage && isForBrowser) throw new Error(`${method} goes to a tab. Leave the session out, or name one.`);

  if (isForBrowser || method.startsWith('Target.')) {
    const browser = await call.browserSession();
    return call.clock.reply(method, () => (browser.send as Send).call(browser, method, params));
  }
  const link = await call.session(targetId);
  return (link.send as Send)(method, (await CDP_PARAM_CHECKS[method]?.(params, call, link)) ?? params);
}
