import { useEffect, useRef, useState } from 'preact/hooks';
import { type Command, type Overview, PANEL_PORT } from '../overview.js';

const RETRY_MS = 100;

export type Send = (command: Command) => void;

/** The worker's overview, which is absent until it has answered. Without `onLost`, one that is stopped is woken again. */
export function useWorker({ tabId, onLost }: { tabId?: number; onLost?(): void }): [Overview | undefined, Send] {
  const [overview, setOverview] = useState<Overview>();
  const port = useRef<chrome.runtime.Port | undefined>(undefined);

  useEffect(() => {
    function connect(): void {
      port.current = chrome.runtime.connect({ name: PANEL_PORT });
      port.current.onMessage.addListener(setOverview);
      port.current.onDisconnect.addListener(() => {
        port.current = undefined;
        setTimeout(onLost ?? connect, RETRY_MS);
      });
      if (tabId !== undefined) port.current.postMessage({ type: 'watch', tabId } satisfies Command);
    }
    connect();
  }, []);

  return [overview, (command) => port.current?.postMessage(command)];
}
