// The raw commands of a page that could reach the disk, or leave the allowed sites, by their parameters.

import { assertNoClipboard } from '../../../automation/actions/keyboard.js';
import type { JsonObject } from '../../../util/json.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { listOf, objectOf, textOf } from './arguments.js';
import type { CustomToolCall } from './call.js';
import { resolveUploadPaths } from './files.js';
import type { TargetSession } from './target-session.js';

/** Gives the parameters that are to be sent, or throws. */
type ParamCheck = (params: JsonObject, call: CustomToolCall, link: TargetSession) => JsonObject | Promise<JsonObject>;

/** Insert, Delete, C, V and X, each with the bits of the modifiers that make it use the clipboard. */
const CLIPBOARD_KEYS: Record<number, number> = { 45: 2 | 8, 46: 8, 67: 2 | 4, 86: 2 | 4, 88: 2 | 4 };

function assertOneLine(text: string): void {
  if (/[\r\n\0]/.test(text)) throw new Error('A header has one line.');
}

/** A redirect that a tool makes up is a navigation of its own. */
const checkResponse: ParamCheck = (params, { progress }) => {
  if (params.binaryResponseHeaders !== undefined) throw new Error('Give the headers as responseHeaders.');
  assertOneLine(`${params.responsePhrase}`);
  for (const header of listOf(params.responseHeaders, 'responseHeaders')) {
    const { name, value } = objectOf(header, 'A header');
    const text = textOf(value, "A header's value");
    assertOneLine(`${name}${text}`);
    // On Windows, a drive or a share is a whole address too.
    if (/^\s*location\b/i.test(`${name}`) && /^[^/?#]*[:|\\]/.test(text)) requireAllowedUrl(progress, text);
  }
  return params;
};

export const CDP_PARAM_CHECKS: Record<string, ParamCheck> = {
  'DOM.setFileInputFiles': async (params, call) => ({ ...params, files: await resolveUploadPaths(call, params.files) }),

  async 'Input.dispatchDragEvent'(params, call) {
    const data = objectOf(params.data, 'data');
    const items = listOf(data.items, 'items').map((each) => objectOf(each, 'An item'));
    // A tab goes to an address that is dropped on it.
    for (const { mimeType, data: text } of items)
      if (/uri-list|url/i.test(`${mimeType}`))
        for (const line of `${text}`.trim().split(/[\r\n]+/)) requireAllowedUrl(call.progress, line);
    const files = await resolveUploadPaths(call, data.files);
    return { ...params, data: { ...data, files: files.length ? files : undefined } };
  },

  // With a native code, a key that the page leaves alone goes on to the browser's menus, which open, save and quit.
  'Input.dispatchKeyEvent'({ nativeVirtualKeyCode: _, ...params }, __, { lease }) {
    const isChord = (CLIPBOARD_KEYS[Number(params.windowsVirtualKeyCode)] ?? 0) & Number(params.modifiers);
    const isCommand = listOf(params.commands, 'commands').some((command) => /paste|copy|cut|yank/i.test(`${command}`));
    assertNoClipboard(lease.view, Boolean(isChord) || isCommand || /^(Paste|Copy|Cut)$/.test(`${params.key}`));
    return params;
  },

  async 'Page.navigateToHistoryEntry'(params, { progress }, { send }) {
    const entry = (await send('Page.getNavigationHistory')).entries.find(({ id }) => id === params.entryId);
    if (!entry) throw new Error('The history has no entry with that id.');
    requireAllowedUrl(progress, entry.url);
    return params;
  },

  'Fetch.continueRequest': (params, { progress }) =>
    params.url === undefined ? params : { ...params, url: requireAllowedUrl(progress, params.url) },
  'Fetch.continueResponse': checkResponse,
  'Fetch.fulfillRequest': checkResponse,

  // The protocol spells it so. With it, a world would be free of its page's origin.
  'Page.createIsolatedWorld': (params) => ({ ...params, grantUniveralAccess: false }),

  'DOMDebugger.getEventListeners'(params) {
    if (params.pierce)
      throw new Error('With pierce, it can crash the page. Ask for each frame or shadow root by itself.');
    return params;
  },
};
