import type { ToolSource } from '../core/tool.js';
import { serve } from '../wire/serve.js';
import type { Session } from '../wire/session.js';
import { DOCUMENT_ID, warn } from './windows.js';

export type RelayState = 'connected' | 'disconnected';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** Keeps a source connected to the relay until the signal aborts. */
export function serveToRelay(
  source: ToolSource,
  port: number | string,
  signal?: AbortSignal,
  onState?: (state: RelayState) => void,
): void {
  // As a number, no port can name another host.
  const address = `://127.0.0.1:${+port}/`;
  let session: Session | undefined;

  let delay = FIRST_RETRY_MS;
  let activeAt = 0;

  function describe(): void {
    session?.send('page', { id: DOCUMENT_ID, url: location.href, title: document.title, activeAt });
  }

  function onActive(): void {
    if (!document.hidden) activeAt = Date.now();
    describe();
  }

  /** Every attempt ends here once, so there is never a second timer. */
  function retry(): void {
    if (!signal?.aborted) {
      if (!session && delay === FIRST_RETRY_MS)
        warn(`Run pagewire with --relay --port ${port} --allow-origin ${origin}, and allow local network access.`);
      setTimeout(open, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    }
    onState?.('disconnected');
  }

  async function open(): Promise<void> {
    try {
      const { token } = await (await fetch(`http${address}bridge-token`, { signal })).json();
      const socket = new WebSocket(`ws${address}?token=${token}`);
      socket.addEventListener('close', retry);
      socket.addEventListener('open', () => {
        if (signal?.aborted) return socket.close();
        // The back-off goes on after a fault, which would only happen again.
        session = serve(source, socket, (fault) => {
          if (fault) warn(fault);
          else delay = FIRST_RETRY_MS;
        });
        describe();
        onState?.('connected');
      });
    } catch {
      retry();
    }
  }

  for (const type of ['focus', 'visibilitychange', 'pointerdown'])
    addEventListener(type, onActive, { signal, capture: true });
  addEventListener('pagehide', () => session?.close(), { signal });
  // Nothing announces a new title or a pushed URL.
  const describing = setInterval(describe, 1000);
  signal?.addEventListener('abort', () => {
    clearInterval(describing);
    session?.close();
  });
  onActive();
  void open();
}
