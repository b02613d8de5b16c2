import { unknownTool } from '../../core/errors.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import { DOCUMENT_ID, onPost, post, serveWhileShown, windowsFrom } from '../../injected/windows.js';
import { connectTools } from '../../protocol/ports.js';
import type { Home, Reachable, Registered } from './registered.js';

/** A document of another origin that has this registry too, with what it exposes to this one. */
interface Peer extends Home {
  entries: JsonObject[];
  hasLeft?: boolean;
}

/**
 * `exposedTo` between origins. The browser delivers a list to its origin alone.
 * Returns what others expose to this document, and the function that tells some origins of a change.
 */
export function shareExposed(
  tools: Map<string, Registered>,
  onChange: () => void,
): { exposedHere(): Reachable[]; tellPeers(origins: string[]): void } {
  const peers = new Map<string, Peer>();

  function tell({ window, origin }: Peer, isLeaving = false): void {
    const shown = [...tools.values()].filter(({ exposedTo }) => !isLeaving && exposedTo.includes(origin));
    post(window, origin, 'exposed', [DOCUMENT_ID, shown.map(({ entry }) => entry), isLeaving]);
  }

  addEventListener('pagehide', () => {
    for (const peer of peers.values()) tell(peer, true);
  });
  addEventListener('pageshow', () => {
    for (const peer of peers.values()) tell(peer);
  });
  onPost('exposed', ({ origin, source: window }, [id, entries, hasLeft]) => {
    if (origin === self.origin || origin === 'null') return;
    const last = peers.get(origin + id);
    const isChanged = entries.length || last?.entries.length;
    // The last message of a document that has gone comes from no window.
    const peer: Peer = last ?? { window, origin, entries, isGone: () => peer.hasLeft || !window || window.closed };
    peers.set(origin + id, Object.assign(peer, { entries: [...entries], hasLeft }));
    if (!last) tell(peer);
    if (isChanged) onChange();
  });
  onPost('call', ({ origin, ports: [port] }) => {
    async function call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
      const tool = tools.get(name);
      if (!tool?.exposedTo.includes(origin)) throw unknownTool(name);
      // As with the browser's registry, another origin learns that a tool failed, but not why.
      return { ...(await tool.call(input, signal)), errorText: '' };
    }
    if (port) serveWhileShown({ tools: () => [], onChange: () => () => {}, call }, port);
  });
  // An empty list introduces this document, and each peer answers with its own.
  for (const target of windowsFrom(top)) if (target !== window) post(target, '*', 'exposed', [DOCUMENT_ID, []]);

  return {
    exposedHere: () => [...peers.values()].filter((peer) => !peer.isGone()).flatMap(toolsOf),
    tellPeers(origins) {
      for (const peer of peers.values()) if (origins.includes(peer.origin)) tell(peer);
    },
  };
}

function toolsOf(home: Peer): Reachable[] {
  return home.entries.map((entry) => ({
    entry: Object(entry),
    home,
    call(input, signal) {
      const { port1, port2 } = new MessageChannel();
      const remote = connectTools(port1);
      post(home.window, home.origin, 'call', undefined, port2);
      return remote.call(`${entry.name}`, input, signal).finally(remote.close);
    },
  }));
}
