import { unknownTool } from '../../core/errors.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import { connectTools } from '../../wire/ports.js';
import { DOCUMENT_ID, onPost, post, serveWhileShown, windowsFrom } from '../frames/windows.js';
import type { Entry, Registered } from './registered.js';

/** A document of another origin that has this registry too, with what it exposes to this one. */
interface Peer {
  window: Window;
  origin: string;
  tools: Entry[];
}

/**
 * `exposedTo` between origins. The browser delivers a list to its origin alone.
 * Returns what others expose to this document, and the function that tells some origins of a change.
 */
export function shareExposed(
  tools: Map<string, Registered>,
  onChange: () => void,
): { exposedHere(): Entry[]; tellPeers(origins: string[]): void } {
  const peers = new Map<string, Peer>();

  function tell({ window, origin }: Peer, shown = [...tools.values()]): void {
    const entries = shown.filter(({ exposedTo }) => exposedTo.includes(origin)).map(({ entry }) => entry);
    post(window, origin, 'exposed', [DOCUMENT_ID, entries]);
  }

  addEventListener('pagehide', () => {
    for (const peer of peers.values()) tell(peer, []);
  });
  addEventListener('pageshow', () => {
    for (const peer of peers.values()) tell(peer);
  });
  onPost('exposed', ({ origin, source: window }, [id, entries]) => {
    if (origin === self.origin || origin === 'null') return;
    const last = peers.get(origin + id);
    const peer = { window, origin, tools: entries.map((entry: Entry) => ({ ...entry, origin, window })) };
    peers.set(origin + id, peer);
    if (!last) tell(peer);
    if (entries.length || last?.tools.length) onChange();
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
    exposedHere: () => [...peers.values()].flatMap(({ tools }) => tools),
    tellPeers(origins) {
      for (const peer of peers.values()) if (origins.includes(peer.origin)) tell(peer);
    },
  };
}

export function callExposed({ window, origin, name }: Entry, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
  const { port1, port2 } = new MessageChannel();
  const remote = connectTools(port1);
  post(window, origin, 'call', undefined, port2);
  return remote.call(name, input, signal).finally(remote.close);
}
