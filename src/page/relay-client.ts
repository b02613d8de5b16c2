import { DEFAULT_PORT } from '../core/port.js';
import type { JsonObject, Outcome, ToolSource } from '../core/tool.js';
import { serve } from '../wire/serve.js';
import type { Session } from '../wire/session.js';
import { documentSource } from './document-source.js';
import { DOCUMENT_ID, warn } from './windows.js';

export type RelayState = 'connected' | 'disconnected';

export interface RelayCall {
  name: string;
  input: JsonObject;
  outcome: Promise<Outcome>;
}

export interface RelayOptions {
  port?: number;
  /** What to offer in place of the document's tools. */
  source?: ToolSource;
  /** False leaves out the tools of same-origin frames that `followFrame` does not bring. */
  frames?: boolean;
  onState?(state: RelayState): void;
  onCall?(call: RelayCall): void;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** Offers this tab's tools to the pagewire on this machine, reconnecting as needed. Returns the function that stops. */
export function connectRelay(options: RelayOptions = {}): () => void {
  const { port = DEFAULT_PORT, frames = true, onState, onCall } = options;
  if (!(port > 0 && port < 65536 && port % 1 === 0)) throw new TypeError(`${port} is not a port.`);
  const own = options.source ? undefined : documentSource({ frames });
  const source = (options.source ?? own) as ToolSource;
  const life = new AbortController();
  const { signal } = life;
  let session: Session | undefined;
  let state: RelayState | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let delay = FIRST_RETRY_MS;
  let activeAt = document.hidden ? 0 : Date.now();

  const watched: ToolSource = {
    tools: () => source.tools(),
    problems: () => source.problems?.() ?? [],
    onChange: (listener) => source.onChange(listener),
    call(name, input, stop) {
      const outcome = source.call(name, input, stop);
      onCall?.({ name, input, outcome });
      return outcome;
    },
  };

  function describe(): void {
    session?.send('page', { id: DOCUMENT_ID, url: location.href, title: document.title, activeAt });
  }

  function enter(next: RelayState): void {
    if (state === next) return;
    state = next;
    onState?.(next);
  }

  /** Every attempt ends here once, so there is never a second timer. */
  function retry(): void {
    if (!signal.aborted) {
      if (!state)
        warn(
          `No relay on port ${port}. Run pagewire with --relay --allow-origin ${origin}, and allow this site local network access.`,
        );
      timer = setTimeout(open, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    }
    enter('disconnected');
  }

  async function open(): Promise<void> {
    try {
      const { token } = await (await fetch(`http://127.0.0.1:${port}/bridge-token`, { signal })).json();
      const socket = new WebSocket(`ws://127.0.0.1:${port}/?token=${token}`);
      socket.onclose = retry;
      socket.onopen = () => {
        if (signal.aborted) return socket.close();
        session = serve(watched, socket, (fault) => {
          if (fault) warn(fault);
          else delay = FIRST_RETRY_MS;
        });
        describe();
        enter('connected');
      };
    } catch {
      retry();
    }
  }

  for (const type of ['focus', 'visibilitychange', 'pointerdown']) {
    const onActive = (): void => {
      if (!document.hidden) activeAt = Date.now();
      describe();
    };
    addEventListener(type, onActive, { signal, capture: true });
  }
  addEventListener('pagehide', () => session?.close(), { signal });
  // Nothing announces a new title or a pushed URL.
  const describing = setInterval(describe, 1000);
  void open();
  return () => {
    life.abort();
    clearTimeout(timer);
    clearInterval(describing);
    session?.close();
    own?.close();
  };
}
