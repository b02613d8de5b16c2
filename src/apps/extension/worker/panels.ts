import { batch } from '../../../util/batch.js';
import { webOriginOf } from '../../../util/origin.js';
import { clip } from '../../../util/text.js';
import type { Command, Overview } from '../overview.js';
import type { Parts } from './agent.js';
import type { Dialer } from './dialer.js';

const LONGEST_DESCRIPTION = 300;

export interface Links {
  dialer: Dialer;
  count(): number;
  onChange(listener: () => void): () => void;
}

/** Serves the popup or the window of questions. Only these may change what the person has chosen. */
export function servePanel(port: chrome.runtime.Port, parts: Parts, links: Links): void {
  const { sites, documents, calls, questions } = parts;
  const { dialer } = links;
  let watched: number | undefined;

  function overview(): Overview {
    const shown = documents.of(watched).sort((a, b) => a.facts.frameId - b.facts.frameId);
    const revision = dialer.pairing?.revision;
    return {
      ...sites.choices,
      port: dialer.port,
      agents: links.count(),
      obstacle: dialer.obstacle,
      needsReload: revision !== undefined && `${revision}` !== chrome.runtime.getManifest().version,
      tools: shown.flatMap(({ source, facts: { origin } }) =>
        (source?.tools() ?? [])
          .filter(({ mirrored }) => !mirrored)
          .map(({ name, description }) => ({ name, description: clip(description, LONGEST_DESCRIPTION), origin })),
      ),
      isLate: shown.some(({ isLate }) => isLate),
      calls: calls.latest,
      questions: questions.waiting(),
    };
  }

  let isOpen = true;
  const update = batch(() => sites.ready.then(() => isOpen && port.postMessage(overview())));
  const stops = [sites, documents, calls, questions, dialer, links].map(({ onChange }) => onChange(update.request));
  stops.push(documents.onToolsChange(update.request), update.stop);
  port.onDisconnect.addListener(() => {
    isOpen = false;
    for (const stop of stops) stop();
  });
  port.onMessage.addListener((command: Command) => {
    if (command.type === 'watch') watched = command.tabId;
    else if (command.type === 'answer') questions.answer(command.id, command.allow);
    else if (command.type === 'pause') void sites.pause(command.isPaused);
    else if (webOriginOf(command.origin) === command.origin) void sites[command.type](command.origin);
    update.request();
  });
  update.request();
}
