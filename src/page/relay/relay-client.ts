import type { ActivitySignals } from '../../core/activity.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import { readJsonLd } from '../../injected/registry/json-ld.js';
import { withParserSignals } from '../../injected/serving/parser-signals.js';
import { preventTabFreezing } from '../../injected/serving/prevent-freezing.js';
import { trackRequestsDuring, withRequestSignals } from '../../injected/serving/request-tracking.js';
import { DOCUMENT_ID, warnInConsole } from '../../injected/window-messages.js';
import { serveToolSource } from '../../protocol/serve.js';
import type { WireSession } from '../../protocol/session.js';
import { logIgnored } from '../../util/ignore.js';

/** Whether a page is connected to pagewire's relay. */
export type RelayState = 'connected' | 'disconnected';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const USER_ACTIVITY_EVENTS = ['focus', 'visibilitychange', 'pointerdown'];

/**
 * Serves a tool source to the local relay over a WebSocket, and reconnects with back-off. Returns the function that
 * stops.
 */
export function serveToRelay(
  source: ToolSource & Partial<Pick<DocumentSource, 'activitySignals' | 'refresh'>>,
  port: number | string,
  onState?: (state: RelayState) => void,
  ownToken?: () => Promise<string>,
): () => void {
  // Convert the port to a number, so that a string can't smuggle in another host.
  const address = `://127.0.0.1:${Number(port)}/`;
  let session: WireSession | undefined;
  let delay = FIRST_RETRY_MS;
  let activeAt = 0;
  let isFrozen = false;
  let isStopped = false;
  let url = '';
  let timer: ReturnType<typeof setTimeout> | undefined;

  function sendPageInfo(): void {
    url = location.href;
    const hasSigns = Boolean(source.activitySignals);
    session?.send('page', { id: DOCUMENT_ID, url, title: document.title, activeAt, isFrozen, hasSigns });
  }

  /** Called just before each result is sent, so a route change is reported here too. */
  function activitySignals(): ActivitySignals | undefined {
    if (url !== location.href) sendPageInfo();
    return source.activitySignals && withParserSignals(withRequestSignals(source.activitySignals()));
  }

  function onActive(): void {
    if (!document.hidden) activeAt = Date.now();
    sendPageInfo();
  }

  function onFreeze(): void {
    isFrozen = true;
    sendPageInfo();
  }

  /**
   * After a freeze the socket may hold calls that pagewire has given up on. Closing the session discards them unread.
   */
  function onResume(): void {
    closeSession();
    isFrozen = false;
  }

  /** Every connection attempt ends here exactly once, so there is never a second timer. */
  function retry(): void {
    if (!isStopped) {
      if (!session && delay === FIRST_RETRY_MS)
        warnInConsole(
          `Run pagewire with --relay --port ${port} --allow-origin ${origin}, and allow local network access.`,
        );
      timer = setTimeout(open, delay);
      delay = Math.min(delay * 2, MAX_RETRY_MS);
    }
    onState?.('disconnected');
  }

  async function open(): Promise<void> {
    try {
      const token = (await ownToken?.()) ?? (await (await fetch(`http${address}bridge-token`)).json()).token;
      const endpoint = `${address}?token=${token}&${DOCUMENT_ID}`;
      const socket = new WebSocket(`ws${endpoint}`);
      const { send } = socket;
      // Firefox closes the socket as soon as a tool begins to navigate, which is before the tool has answered.
      socket.send = (text: string) =>
        socket.readyState > WebSocket.OPEN ? navigator.sendBeacon(`http${endpoint}`, text) : send.call(socket, text);
      socket.addEventListener('close', retry);
      socket.addEventListener('open', () => {
        if (isStopped) return socket.close();
        const allowFreezing = preventTabFreezing();
        // The back-off is not reset after a protocol fault, which would only happen again.
        session = serveToolSource(source, socket, {
          around: source.activitySignals && ((_, call) => trackRequestsDuring(call)),
          activitySignals,
          refresh: () => source.refresh?.(),
          linkedData: readJsonLd,
          onEnd(fault) {
            allowFreezing();
            if (fault) warnInConsole(fault);
            else delay = FIRST_RETRY_MS;
          },
        });
        sendPageInfo();
        onState?.('connected');
      });
    } catch (error) {
      logIgnored(error);
      retry();
    }
  }

  const closeSession = (): void => session?.close();
  for (const type of USER_ACTIVITY_EVENTS) addEventListener(type, onActive, true);
  addEventListener('pagehide', closeSession);
  document.addEventListener('freeze', onFreeze);
  document.addEventListener('resume', onResume);
  // Poll, because no event reports a new title or `pushState`.
  const pageInfoTimer = setInterval(sendPageInfo, 1000);
  onActive();
  void open();
  return () => {
    isStopped = true;
    for (const type of USER_ACTIVITY_EVENTS) removeEventListener(type, onActive, true);
    removeEventListener('pagehide', closeSession);
    document.removeEventListener('freeze', onFreeze);
    document.removeEventListener('resume', onResume);
    clearInterval(pageInfoTimer);
    clearTimeout(timer);
    closeSession();
  };
}
