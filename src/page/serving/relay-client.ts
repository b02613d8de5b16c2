import type { Signs } from '../../core/activity.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import { linkedData } from '../../injected/registry/linked-data.js';
import { DOCUMENT_ID, warn } from '../../injected/windows.js';
import { serve } from '../../protocol/serve.js';
import type { Session } from '../../protocol/session.js';
import { logIgnored } from '../../util/ignore.js';
import { withParsing } from './parsing.js';
import { trackingRequests, withRequests } from './request-tracking.js';
import { stayAwake } from './stay-awake.js';

export type RelayState = 'connected' | 'disconnected';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const SIGNS_OF_USE = ['focus', 'visibilitychange', 'pointerdown'];

/** Keeps a source connected to the relay and tells of each attempt. Returns the function that stops. */
export function serveToRelay(
  source: ToolSource & Partial<Pick<DocumentSource, 'signs' | 'refresh'>>,
  port: number | string,
  onState?: (state: RelayState) => void,
  ownToken?: () => Promise<string>,
): () => void {
  // As a number, no port can name another host.
  const address = `://127.0.0.1:${Number(port)}/`;
  let session: Session | undefined;
  let delay = FIRST_RETRY_MS;
  let activeAt = 0;
  let isFrozen = false;
  let isStopped = false;
  let url = '';
  let timer: ReturnType<typeof setTimeout> | undefined;

  function describe(): void {
    url = location.href;
    const hasSigns = Boolean(source.signs);
    session?.send('page', { id: DOCUMENT_ID, url, title: document.title, activeAt, isFrozen, hasSigns });
  }

  /** Read just before each result is sent, which is the moment to tell of a new route too. */
  function signs(): Signs | undefined {
    if (url !== location.href) describe();
    return source.signs && withParsing(withRequests(source.signs()));
  }

  function onActive(): void {
    if (!document.hidden) activeAt = Date.now();
    describe();
  }

  function onFreeze(): void {
    isFrozen = true;
    describe();
  }

  /** Calls may be waiting in the socket that pagewire has given up on. They end with the session, unread. */
  function onResume(): void {
    leave();
    isFrozen = false;
  }

  /** Every attempt ends here once, so there is never a second timer. */
  function retry(): void {
    if (!isStopped) {
      if (!session && delay === FIRST_RETRY_MS)
        warn(`Run pagewire with --relay --port ${port} --allow-origin ${origin}, and allow local network access.`);
      timer = setTimeout(open, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    }
    onState?.('disconnected');
  }

  async function open(): Promise<void> {
    try {
      const token = (await ownToken?.()) ?? (await (await fetch(`http${address}bridge-token`)).json()).token;
      const door = `${address}?token=${token}&${DOCUMENT_ID}`;
      const socket = new WebSocket(`ws${door}`);
      const { send } = socket;
      // Firefox closes the socket as soon as a tool begins to navigate, which is before the tool has answered.
      socket.send = (text: string) =>
        socket.readyState > WebSocket.OPEN ? navigator.sendBeacon(`http${door}`, text) : send.call(socket, text);
      socket.addEventListener('close', retry);
      socket.addEventListener('open', () => {
        if (isStopped) return socket.close();
        const letSleep = stayAwake();
        // The back-off goes on after a fault, which would only happen again.
        session = serve(source, socket, {
          around: source.signs && ((_, call) => trackingRequests(call)),
          signs,
          refresh: () => source.refresh?.(),
          linkedData,
          onEnd(fault) {
            letSleep();
            if (fault) warn(fault);
            else delay = FIRST_RETRY_MS;
          },
        });
        describe();
        onState?.('connected');
      });
    } catch (error) {
      logIgnored(error);
      retry();
    }
  }

  const leave = (): void => session?.close();
  for (const type of SIGNS_OF_USE) addEventListener(type, onActive, true);
  addEventListener('pagehide', leave);
  document.addEventListener('freeze', onFreeze);
  document.addEventListener('resume', onResume);
  // Nothing announces a new title or a pushed URL.
  const describing = setInterval(describe, 1000);
  onActive();
  void open();
  return () => {
    isStopped = true;
    for (const type of SIGNS_OF_USE) removeEventListener(type, onActive, true);
    removeEventListener('pagehide', leave);
    document.removeEventListener('freeze', onFreeze);
    document.removeEventListener('resume', onResume);
    clearInterval(describing);
    clearTimeout(timer);
    leave();
  };
}
