import { webOriginOf } from '../../../util/origin.js';
import { truncate } from '../../../util/text.js';
import { createThrottledTask } from '../../../util/throttled-task.js';
import type { PanelCommand, PanelState } from '../panel-messages.js';
import type { WorkerState } from './agent-link.js';
import type { ReconnectingSocket } from './reconnecting-socket.js';

const MAX_SHOWN_DESCRIPTION = 300;

/** The state of the extension's connections to pagewire processes, for the popup. */
export interface AgentConnections {
  socket: ReconnectingSocket;
  count(): number;
  onChange(listener: () => void): () => void;
}

/**
 * Sends the state to the popup or the approval window, and runs its commands. Only these two may change the user's
 * settings.
 */
export function servePanel(port: chrome.runtime.Port, state: WorkerState, links: AgentConnections): void {
  const { sites, documents, calls, questions } = state;
  const { socket } = links;
  let watched: number | undefined;

  function panelState(): PanelState {
    const shown = documents.inTab(watched).sort((a, b) => a.info.frameId - b.info.frameId);
    const revision = socket.pairing?.revision;
    return {
      ...sites.choices,
      port: socket.port,
      agents: links.count(),
      connectionProblem: socket.connectionProblem,
      needsReload: revision !== undefined && `${revision}` !== chrome.runtime.getManifest().version,
      tools: shown.flatMap(({ source, info: { origin } }) =>
        (source?.tools() ?? [])
          .filter(({ mirrored }) => !mirrored)
          .map(({ name, description }) => ({
            name,
            description: truncate(description, MAX_SHOWN_DESCRIPTION),
            origin,
          })),
      ),
      isLate: shown.some(({ isLate }) => isLate),
      calls: calls.latest,
      questions: questions.waiting(),
    };
  }

  let isOpen = true;
  const update = createThrottledTask(() => sites.ready.then(() => isOpen && port.postMessage(panelState())));
  const stops = [sites, documents, calls, questions, socket, links].map(({ onChange }) => onChange(update.request));
  stops.push(documents.onToolsChange(update.request), update.stop);
  port.onDisconnect.addListener(() => {
    isOpen = false;
    for (const stop of stops) stop();
  });
  port.onMessage.addListener((command: PanelCommand) => {
    if (command.type === 'watch') watched = command.tabId;
    else if (command.type === 'answer') questions.answer(command.id, command.allow);
    else if (command.type === 'pause') void sites.pause(command.isPaused);
    else if (command.type === 'debug') void sites.allowDebugging(command.mayDebug);
    else if (webOriginOf(command.origin) === command.origin) void sites[command.type](command.origin);
    update.request();
  });
  update.request();
}
