import { useEffect, useRef, useState } from 'preact/hooks';
import { PANEL_PORT, type PanelCommand, type PanelState } from '../panel-messages.js';

const RETRY_MS = 100;

/** Sends a user's action from the popup or the approval window to the extension's service worker. */
export type SendPanelCommand = (command: PanelCommand) => void;

/**
 * A hook that connects a panel to the service worker. It returns the worker's state (undefined until the first arrives)
 * and a function that sends commands. Without `onLost`, a stopped worker is woken again.
 */
export function usePanelState({
  tabId,
  onLost,
}: {
  tabId?: number;
  onLost?(): void;
}): [PanelState | undefined, SendPanelCommand] {
  const [panelState, setPanelState] = useState<PanelState>();
  const port = useRef<chrome.runtime.Port | undefined>(undefined);

  useEffect(() => {
    function connect(): void {
      port.current = chrome.runtime.connect({ name: PANEL_PORT });
      port.current.onMessage.addListener(setPanelState);
      port.current.onDisconnect.addListener(() => {
        port.current = undefined;
        setTimeout(onLost ?? connect, RETRY_MS);
      });
      if (tabId !== undefined) port.current.postMessage({ type: 'watch', tabId } satisfies PanelCommand);
    }
    connect();
  }, []);

  return [panelState, (command) => port.current?.postMessage(command)];
}
