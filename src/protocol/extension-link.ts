// The link between the extension and one pagewire: a socket of `Channels`. Each document has a channel with the wire on
// it, each debugged tab one with CDP, and the first is a session with the messages below.
import { type ErrorCode, PagewireError } from '../core/errors.js';
import type { Outcome } from '../core/tool.js';
import type { JsonObject } from '../util/json.js';
import type { ChannelMultiplexer } from './multiplexer.js';
import type { Pairing } from './pairing.js';
import { openWireSession, type WireSession } from './session.js';

/** How long a list or a call waits for the extension, after pagewire has started or the link has broken. */
export const MAX_EXTENSION_WAIT_MS = 3000;

/** What the person has chosen. */
export interface ExtensionSettings extends Pick<Pairing, 'pageAccess'> {
  sites: string[];
  isPaused: boolean;
}

/** A tab of an allowed site, by the browser's account. */
export interface ExtensionTabInfo {
  tabId: number;
  windowId: number;
  url: string;
  title: string;
  isLoading: boolean;
  isFrozen: boolean;
  /** It is the front tab of its window. */
  isActive: boolean;
  /** When it was last in front, or else when it was made, in milliseconds since 1970. */
  activeAt: number;
  groupId: number;
  openerTabId?: number;
}

/** From the `sender` of its port. */
export interface ExtensionDocumentInfo {
  documentId: string;
  tabId: number;
  /** 0 for the top frame. */
  frameId: number;
  origin: string;
  url: string;
  /** The permissions policy denies it the `tools` feature. */
  isBlocked: boolean;
}

export type MessageFromExtension =
  | ({ type: 'choices' } & ExtensionSettings)
  | ({ type: 'tab'; isOwn: boolean } & ExtensionTabInfo)
  // Closed, discarded, paused or on another site: which of those is none of pagewire's business.
  | { type: 'tab-gone'; tabId: number }
  | ({ type: 'document'; channel: number } & ExtensionDocumentInfo)
  | { type: 'document-gone'; tabId: number; documentId: string; isFrozen: boolean }
  // All tabs and documents have been told of.
  | { type: 'ready' }
  | { type: 'answer'; id: string; allow: boolean }
  | { type: 'result'; id: number; value?: unknown; code?: ErrorCode; message?: string };

/** What pagewire can ask for. */
export interface ExtensionServices {
  /** Gives the tab's id, once it shows an allowed site. The server has `timeoutMs` to answer. */
  open(url: string, timeoutMs: number): Promise<number>;
  close(tabId: number): Promise<void>;
  /** Closes the agent's own tabs. */
  leave(): Promise<void>;
  /** Brings the tab's facts up to this moment. The browser does not announce that a navigation has begun. */
  look(tabId: number): Promise<void>;
  /** What a tab without a top document shows. It answers once the page is no longer busy. */
  probe(tabId: number): Promise<'page' | 'error-page' | 'sandboxed'>;
  /** Keeps other agents from the tab's debugger until `giveBack`. The channel lasts until one of them takes it. */
  borrow(tabId: number, acts: boolean): Promise<{ channel: number; targetId: string }>;
  giveBack(tabId: number, status: Outcome['status']): Promise<void>;
}

export type MessageToExtension =
  | { type: 'request'; id: number; service: keyof ExtensionServices; given: unknown[] }
  | { type: 'question'; id: string; request: object }
  | { type: 'question-gone'; id: string };

export function siteNotAllowedError(site: string): PagewireError {
  const fix = 'Ask them to open it, and to press "Allow this site" in the extension\'s popup';
  return new PagewireError('denied', `${site} is not among the sites that the person has allowed. ${fix}.`);
}

export function extensionPausedError(): PagewireError {
  return new PagewireError(
    'denied',
    'The person has paused the pagewire extension. Ask them to resume it in its popup.',
  );
}

/** Both ends are paired, so each takes the other's messages as they are typed. */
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
