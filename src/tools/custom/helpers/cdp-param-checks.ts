// The CDP commands whose parameters could reach the disk or leave the allowed sites.

import * as z from 'zod';
import { assertNoClipboard } from '../../../automation/actions/keyboard.js';
import type { JsonObject } from '../../../util/json.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { arrayArgument, objectArgument, PATHS_ARGUMENT, parseArgument, stringArgument } from './arguments.js';
import type { CustomToolCall } from './call.js';
import { resolveUploadPaths } from './files.js';
import type { TargetSession } from './target-session.js';

/** Returns the parameters to send, or throws. */
type ParamCheck = (
  params: JsonObject,
  call: CustomToolCall,
  session: TargetSession,
) => JsonObject | Promise<JsonObject>;

/**
 * The key codes of Insert, Delete, C, V and X, each with the bits of the modifiers with which it uses the clipboard.
 */
const CLIPBOARD_KEYS: Record<number, number> = { 45: 2 | 8, 46: 8, 67: 2 | 4, 86: 2 | 4, 88: 2 | 4 };

const HEADERS = arrayArgument('responseHeaders', objectArgument('A header'));
const HEADER_VALUE = stringArgument("A header's value");
const DRAG_DATA = objectArgument('data');
const DRAG_ITEMS = arrayArgument('items', objectArgument('An item'));
const EDITING_COMMANDS = arrayArgument('commands', z.unknown());
const URL_TEXT = stringArgument('url');

function assertOneLine(text: string): void {
  if (/[\r\n\0]/.test(text)) throw new Error('A header has one line.');
}

/** A response that a tool makes up can redirect, so its `Location` is checked as a navigation is. */
const checkResponse: ParamCheck = (params, { progress }) => {
  if (params.binaryResponseHeaders !== undefined) throw new Error('Give the headers as responseHeaders.');
  assertOneLine(`${params.responsePhrase}`);
  for (const { name, value } of parseArgument(HEADERS, params.responseHeaders)) {
    const text = parseArgument(HEADER_VALUE, value);
    assertOneLine(`${name}${text}`);
    // On Windows, a drive or a share is a whole address too.
    if (/^\s*location\b/i.test(`${name}`) && /^[^/?#]*[:|\\]/.test(text)) requireAllowedUrl(progress, text);
  }
  return params;
};

/** The CDP commands that a custom tool may send only after their parameters have been checked, each with its check. */
export const CDP_PARAM_CHECKS: Record<string, ParamCheck> = {
  'DOM.setFileInputFiles': async (params, call) => ({
    ...params,
    files: await resolveUploadPaths(call, parseArgument(PATHS_ARGUMENT, params.files)),
  }),

  async 'Input.dispatchDragEvent'(params, call) {
    const data = parseArgument(DRAG_DATA, params.data);
    const items = parseArgument(DRAG_ITEMS, data.items);
    // A tab goes to an address that is dropped on it.
    for (const { mimeType, data: text } of items)
      if (/uri-list|url/i.test(`${mimeType}`))
        for (const line of `${text}`.trim().split(/[\r\n]+/)) requireAllowedUrl(call.progress, line);
    const files = await resolveUploadPaths(call, parseArgument(PATHS_ARGUMENT, data.files));
    return { ...params, data: { ...data, files: files.length ? files : undefined } };
  },

  // With a native code, a key that the page leaves alone goes on to the browser's menus, which open, save and quit.
  'Input.dispatchKeyEvent'({ nativeVirtualKeyCode: _, ...params }, __, { lease }) {
    const isChord = (CLIPBOARD_KEYS[Number(params.windowsVirtualKeyCode)] ?? 0) & Number(params.modifiers);
    const isCommand = parseArgument(EDITING_COMMANDS, params.commands).some((command) =>
      /paste|copy|cut|yank/i.test(`${command}`),
    );
    assertNoClipboard(lease.context, Boolean(isChord) || isCommand || /^(Paste|Copy|Cut)$/.test(`${params.key}`));
    return params;
  },

  async 'Page.navigateToHistoryEntry'(params, { progress }, { send }) {
    const entry = (await send('Page.getNavigationHistory')).entries.find(({ id }) => id === params.entryId);
    if (!entry) throw new Error('The history has no entry with that id.');
    requireAllowedUrl(progress, entry.url);
    return params;
  },

  'Fetch.continueRequest': (params, { progress }) =>
    params.url === undefined
      ? params
      : { ...params, url: requireAllowedUrl(progress, parseArgument(URL_TEXT, params.url)) },
  'Fetch.continueResponse': checkResponse,
  'Fetch.fulfillRequest': checkResponse,

  // The misspelling is CDP's. With universal access, a world would be free of its page's origin.
  'Page.createIsolatedWorld': (params) => ({ ...params, grantUniveralAccess: false }),

  'DOMDebugger.getEventListeners'(params) {
    if (params.pierce)
      throw new Error('With pierce, it can crash the page. Ask for each frame or shadow root by itself.');
    return params;
  },
};
