// The `cdp` helper.

import { restrictsSites } from '../../../core/url-policy.js';
import type { JsonObject } from '../../../util/json.js';
import { truncate } from '../../../util/text.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { defineHelper, objectArgument, parseArgument, stringArgument } from './arguments.js';
import type { CustomToolCall } from './call.js';
import { ALLOWED_BROWSER_COMMANDS, ALLOWED_PAGE_COMMANDS, SITE_DATA_COMMANDS } from './cdp-allowlist.js';
import { CDP_PARAM_CHECKS } from './cdp-param-checks.js';
import { closeTab, findAllowedTarget, listAllowedTargets, navigateTarget, openTab } from './tabs.js';
import { sessionIdOf, targetIdOfSession } from './target-session.js';
import { waitForCondition, waitForReply } from './waiting.js';

type Send = (method: string, params: JsonObject) => Promise<unknown>;
/** `targetId` is the target of the session that the command was sent to. */
type EmulatedCommand = (call: CustomToolCall, params: JsonObject, targetId: string) => Promise<object>;

const TARGET_ID = stringArgument('targetId');
const URL_TEXT = stringArgument('url');
const BROWSER_DOMAIN = /^(Target|Browser|SystemInfo|Storage)\./;

/** The commands that pagewire carries out itself, because it has to track their tabs and sessions. */
const EMULATED_COMMANDS: Record<string, EmulatedCommand> = {
  'Target.getTargets': async (call) => ({ targetInfos: await listAllowedTargets(call) }),
  'Target.getTargetInfo': async (call, params, targetId) => ({
    targetInfo: await findAllowedTarget(call, parseArgument(TARGET_ID, params.targetId ?? targetId)),
  }),
  'Target.createTarget': async (call, { url }) => ({
    targetId: await openTab(call, requireAllowedUrl(call.progress, parseArgument(URL_TEXT, url || 'about:blank'))),
  }),
  async 'Target.closeTarget'(call, { targetId }) {
    await closeTab(call, parseArgument(TARGET_ID, targetId));
    return { success: true };
  },
  async 'Target.activateTarget'(call, { targetId }) {
    await (await call.session(parseArgument(TARGET_ID, targetId))).send('Page.bringToFront');
    return {};
  },
  async 'Target.attachToTarget'(call, params) {
    const targetId = parseArgument(TARGET_ID, params.targetId);
    (await call.session(targetId)).assertAllowed();
    return { sessionId: sessionIdOf(targetId) };
  },
  // A target has one session for the whole call, which the other helpers use too.
  'Target.detachFromTarget': async () => ({}),

  'Page.navigate': (call, params, targetId) =>
    navigateTarget(call, targetId, { ...params, url: parseArgument(URL_TEXT, params.url) }),

  /** Only the user answers a dialog. This waits for that answer, and throws if the tool wanted the other one. */
  async 'Page.handleJavaScriptDialog'(call, { accept }, targetId) {
    const { dialog } = await call.lease(targetId);
    if (!dialog) throw new Error('No dialog is showing.');
    await waitForCondition(call, Infinity, () => dialog.wasAccepted !== undefined);
    if (dialog.type === 'alert' || dialog.wasAccepted === accept) return {};
    const fix = accept && dialog.type !== 'prompt' ? ' The user can allow OK with --accept-dialogs.' : '';
    throw new Error(`Dialogs are the user's, and this one was answered ${dialog.wasAccepted ? 'OK' : 'Cancel'}.${fix}`);
  },
};

/** The helper with which a custom tool sends a raw CDP command. A `sessionId` of null means the browser's session. */
export const cdp = defineHelper(
  [stringArgument('method'), objectArgument('params'), stringArgument('sessionId').nullish()],
  (call, args) => sendRawCommand(call, ...args),
);

async function sendRawCommand(
  call: CustomToolCall,
  method: string,
  params: JsonObject,
  sessionId?: string | null,
): Promise<unknown> {
  const targetId = typeof sessionId === 'string' ? targetIdOfSession(sessionId) : call.currentTabId;
  const isForBrowser = sessionId === null || (sessionId === undefined && BROWSER_DOMAIN.test(method));
  if (Object.hasOwn(EMULATED_COMMANDS, method)) return EMULATED_COMMANDS[method]?.(call, params, targetId);

  const isOfPage = ALLOWED_PAGE_COMMANDS.has(method) || Object.hasOwn(CDP_PARAM_CHECKS, method);
  if (!isOfPage && !ALLOWED_BROWSER_COMMANDS.has(method) && !SITE_DATA_COMMANDS.has(method))
    throw new Error(`${truncate(method, 100)} is not among the commands that pagewire lets a custom tool send.`);
  if (SITE_DATA_COMMANDS.has(method) && restrictsSites(call.progress.permissions.urls))
    throw new Error(`${method} reaches the data of every site, which --allow-site rules out.`);
  if (isOfPage && isForBrowser) throw new Error(`${method} goes to a tab. Leave the session out, or name one.`);

  if (isForBrowser || method.startsWith('Target.')) {
    const browser = await call.browserSession();
    return waitForReply(call.progress, method, () => (browser.send as Send)(method, params));
  }
  const session = await call.session(targetId);
  return (session.send as Send)(method, (await CDP_PARAM_CHECKS[method]?.(params, call, session)) ?? params);
}
