import type { WebSocket } from 'ws';
import { outcomeUnknownError, PagewireError } from '../../core/errors.js';
import type { Outcome, Tool } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { connectToolSource, type RemoteSource } from '../../protocol/connect.js';
import { MAX_RELAY_NOTICES_PER_SECOND, MAX_WIRE_MESSAGE_SIZE } from '../../protocol/session.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import { SHARED_LIST_BUDGET } from '../list-budget.js';
import { delayCloseForAnswers } from './late-answers.js';

/**
 * What a relay tab reports about itself. It is untrusted, and affects only the choice among tabs of the same origin.
 */
export interface RelayTabInfo {
  /** Identifies the document. It stays the same across reconnects. */
  id: string;
  url: string;
  title: string;
  /** When the user last used the tab, in milliseconds since 1970. For a frozen tab it is lower than any live tab's. */
  activeAt: number;
  /** The browser has frozen the tab, so none of its scripts run. A tab that resumes opens a new connection. */
  isFrozen: boolean;
  /** The tab sends activity signals and answers `refresh`. An older page script does neither. */
  hasSigns: boolean;
}

/** A tab in the user's own browser that is connected to the relay, as a source of tools. */
export interface RelayTab extends ToolSource, Pick<RemoteSource, 'activitySignals' | 'refresh' | 'linkedData'> {
  /** From the Origin header, which a page can't forge. */
  readonly origin: string;
  page(): RelayTabInfo;
  onPage(listener: () => void): () => void;
  /**
   * Resolves when the tab disconnects. `dropped` means that the connection broke or the tab was frozen, so it may
   * reconnect. Its tool list stays as it was.
   */
  readonly closed: Promise<{ dropped: boolean }>;
}

/** The callbacks through which the relay reports new tabs and warnings. */
export interface RelayTabEvents {
  /** Called once a tab has sent its tool list and its page info. */
  onTab(tab: RelayTab): void;
  warn(message: string): void;
}

/** The settings and callbacks of one pagewire process that uses a relay port, as its primary or as a secondary. */
export interface RelayParticipant extends RelayTabEvents {
  origins: readonly string[];
  /** The port on which this process waits for the extension, if it does. */
  linkPort?: number;
  onExtensionRefused?(message: string): void;
}

/** The options of the relay's WebSockets. `maxPayload` is in bytes, and a character takes up to three. */
export const RELAY_SOCKET_OPTIONS = { maxPayload: 3 * MAX_WIRE_MESSAGE_SIZE, perMessageDeflate: false };
const NO_CLOSING_HANDSHAKE = 1006;
const MAX_INFO_LENGTH = 2048;
const NEVER_ACTIVE = -1;

/** Runs the tool protocol on a tab's open WebSocket, and reports the resulting `RelayTab` through `onTab`. */
export function connectRelayTab(socket: WebSocket, origin: string, { onTab, warn }: RelayTabEvents): void {
  const [changes, pageChanges, freezes] = [createListeners(), createListeners(), createListeners()];
  const slowDown = throttle(socket);
  const howToThaw = `Ask the person to bring the tab of ${origin} to the front`;
  let info: RelayTabInfo | undefined;
  let tools: readonly Tool[] = [];
  let isOpen = true;
  let dropped = false;
  let finish!: (how: { dropped: boolean }) => void;

  socket.on('close', (code) => {
    dropped = code === NO_CLOSING_HANDSHAKE;
  });
  const channel = delayCloseForAnswers(socket);
  const remote = connectToolSource(channel, { onEnd, onMessage, room: SHARED_LIST_BUDGET });
  socket.on('error', (error) => {
    warn(`A tab of ${origin} was disconnected: ${error.message}.`);
    remote.close();
  });
  remote.onChange(() => {
    if (!isOpen) return;
    tools = remote.tools();
    changes.emit();
  });

  const tab: RelayTab = {
    origin,
    tools: () => tools,
    faults: remote.faults,
    onChange: changes.add,
    activitySignals: () => (info?.hasSigns && !info.isFrozen ? (remote.activitySignals() ?? {}) : undefined),
    refresh: () => remote.refresh(),
    linkedData: async () => (info?.hasSigns ? remote.linkedData() : undefined),
    page: () => info as RelayTabInfo,
    onPage: pageChanges.add,
    closed: new Promise((resolve) => {
      finish = resolve;
    }),
    async call(name, input, signal) {
      if (!isOpen || socket.readyState !== socket.OPEN)
        throw notCalledError('its tab has lost the connection. Try again');
      if (info?.isFrozen) throw notCalledError(`the browser has frozen its tab. ${howToThaw}, then try again`);
      return rejectOnFreeze(channel.awaiting(remote.call(name, input, signal)));
    },
  };

  function rejectOnFreeze(call: Promise<Outcome>): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const stopListening = freezes.add(() => {
        const { code, message } = outcomeUnknownError('The browser froze the tab before the tool answered');
        reject(new PagewireError(code, `${message} ${howToThaw} first.`));
      });
      void call.then(resolve, reject).finally(stopListening);
    });
  }

  function onMessage(message: JsonObject): void {
    if (message.type !== 'result') slowDown();
    if (message.type !== 'page') return;
    const before = info;
    info = parseTabInfo(message, origin);
    if (info.isFrozen) freezes.emit();
    if (!before) onTab(tab);
    else if (JSON.stringify(before) !== JSON.stringify(info)) pageChanges.emit();
  }

  function onEnd(fault?: string): void {
    isOpen = false;
    if (fault) warn(`A tab of ${origin} was disconnected. ${fault}`);
    finish({ dropped: dropped || Boolean(info?.isFrozen) });
  }
}

function notCalledError(causeAndFix: string): PagewireError {
  return new PagewireError('unavailable', `The tool was not called: ${causeAndFix}.`);
}

function parseTabInfo({ id, url, title, activeAt, isFrozen, hasSigns }: JsonObject, origin: string): RelayTabInfo {
  const text = (value: unknown): string =>
    typeof value === 'object' ? '' : `${value ?? ''}`.slice(0, MAX_INFO_LENGTH);
  const isOwnUrl = URL.canParse(text(url)) && new URL(text(url)).origin === origin;
  const usedAt = typeof activeAt === 'number' ? Math.max(0, Math.min(activeAt, Date.now())) : 0;
  return {
    id: text(id),
    url: isOwnUrl ? text(url) : `${origin}/`,
    title: text(title),
    activeAt: isFrozen === true ? NEVER_ACTIVE : usedAt,
    isFrozen: isFrozen === true,
    hasSigns: hasSigns === true,
  };
}

/** Returns the function that counts a message. After too many in one second, the socket is paused for the next. */
function throttle(socket: WebSocket): () => void {
  let [since, count] = [0, 0];
  return () => {
    const now = performance.now();
    if (now - since > 1000) [since, count] = [now, 0];
    if (++count !== MAX_RELAY_NOTICES_PER_SECOND) return;
    socket.pause();
    setTimeout(() => socket.resume(), 1000).unref();
  };
}
