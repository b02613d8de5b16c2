// The protocol between the extension and one pagewire process: a WebSocket with multiplexed channels. Each document has
// a channel for the tool protocol, and each debugged tab has one for CDP. Channel 0 carries the control messages below.
import { type ErrorCode, PagewireError } from '../core/errors.js';
import type { Outcome } from '../core/tool.js';
import type { JsonObject } from '../util/json.js';
import type { ChannelMultiplexer } from './multiplexer.js';
import type { Pairing } from './pairing.js';
import { openWireSession, type WireSession } from './session.js';

/** How long a list or a call waits for the extension to connect, after pagewire has started or the link has broken. */
export const MAX_EXTENSION_WAIT_MS = 3000;

/** What the user has set in the extension: the allowed sites, the two switches and the page access level. */
export interface ExtensionSettings extends Pick<Pairing, 'pageAccess'> {
  sites: string[];
  isPaused: boolean;
  /** The switch for what `--page-access debug` adds. It counts as off where the level is `none`. */
  mayDebug: boolean;
}

/** What a call does with a tab's debugger besides reading the page. */
export interface DebuggerUse {
  acts: boolean;
  debugs: boolean;
}

/** A tab on an allowed site, as the browser's `tabs` API reports it to the extension. */
export interface ExtensionTabInfo {
  tabId: number;
  windowId: number;
  url: string;
  title: string;
  isLoading: boolean;
  isFrozen: boolean;
  /** Whether it is the active tab of its window. */
  isActive: boolean;
  /** When it was last active, or else when it was created, in milliseconds since 1970. */
  activeAt: number;
  groupId: number;
  openerTabId?: number;
}

/** A document in an allowed tab. The browser supplies these fields, as the `sender` of the content script's port. */
export interface ExtensionDocumentInfo {
  documentId: string;
  tabId: number;
  /** 0 for the top frame. */
  frameId: number;
  origin: string;
  url: string;
  /** Whether the permissions policy denies it the `tools` feature. */
  isBlocked: boolean;
}

/** The control messages that the extension sends to pagewire. */
export type MessageFromExtension =
  | ({ type: 'choices' } & ExtensionSettings)
  | ({ type: 'tab'; isOwn: boolean } & ExtensionTabInfo)
  // The tab was closed, discarded, paused or navigated to another site. For privacy, pagewire is not told which.
  | { type: 'tab-gone'; tabId: number }
  | ({ type: 'document'; channel: number } & ExtensionDocumentInfo)
  | { type: 'document-gone'; tabId: number; documentId: string; isFrozen: boolean }
  // All existing tabs and documents have been reported.
  | { type: 'ready' }
  | { type: 'answer'; id: string; allow: boolean }
  | { type: 'result'; id: number; value?: unknown; code?: ErrorCode; message?: string };

/** The requests that pagewire can make of the extension. The method names are sent over the link. */
export interface ExtensionServices {
  /** Opens a tab, and resolves to its id once it shows an allowed site. The server has `timeoutMs` to respond. */
  open(url: string, timeoutMs: number): Promise<number>;
  close(tabId: number): Promise<void>;
  /** Closes the tabs that this agent has opened. */
  leave(): Promise<void>;
  /** Sends the tab's current state. The browser fires no event when a navigation starts. */
  look(tabId: number): Promise<void>;
  /** Finds out what a tab shows when its top document has not connected. It answers once the page is no longer busy. */
  probe(tabId: number): Promise<'page' | 'error-page' | 'sandboxed'>;
  /**
   * Leases the tab's debugger to this agent until `giveBack`. The channel stays open until another agent takes the
   * debugger.
   */
  borrow(tabId: number, use: DebuggerUse): Promise<{ channel: number; targetId: string }>;
  giveBack(tabId: number, status: Outcome['status']): Promise<void>;
}

/** The control messages that pagewire sends to the extension: a request, or an approval prompt to show or withdraw. */
export type MessageToExtension =
  | { type: 'request'; id: number; service: keyof ExtensionServices; given: unknown[] }
  | { type: 'question'; id: string; request: object }
  | { type: 'question-gone'; id: string };

/** The error for a site that the user has not allowed in the extension. */
export function siteNotSharedError(site: string): PagewireError {
  const fix = 'Ask them to open it, and to press "Allow this site" in the extension\'s popup';
  return new PagewireError('denied', `${site} is not among the sites that the person has allowed. ${fix}.`);
}

/** The label of the popup's switch for `mayDebug`. */
export const DEBUG_SWITCH_LABEL = 'Let agents debug allowed sites';

/** The error for a call that needs the popup's switch for debugging, while that is off. */
export function debuggingOffError(): PagewireError {
  const fix = `Ask the person to switch on "${DEBUG_SWITCH_LABEL}" in its popup`;
  return new PagewireError('denied', `Scripts, mocks and the list of requests are off in the extension. ${fix}.`);
}

/** The error for a request that was refused because the user has paused the extension. */
export function extensionPausedError(): PagewireError {
  return new PagewireError(
    'denied',
    'The person has paused the pagewire extension. Ask them to resume it in its popup.',
  );
}

/**
 * Opens the control session on channel 0 of an extension link. Its messages are not validated, because both ends are
 * paired.
 */
export function openControlSession<Out extends { type: string }, In>(
  channels: ChannelMultiplexer,
  onMessage: (message: In) => void,
  onEnd: () => void,
): { send(message: Out): void; close(): void } {
  const session: WireSession<string> = openWireSession(
    channels.open(0),
    onMessage as (message: JsonObject) => void,
    onEnd,
  );
  return { send: ({ type, ...fields }) => session.send(type, fields), close: () => session.close() };
}
