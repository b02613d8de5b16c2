import { unknownToolError } from '../../core/errors.js';
import type { Outcome } from '../../core/tool.js';
import {
  DOCUMENT_ID,
  onWindowMessage,
  postWindowMessage,
  serveUntilPageHide,
  windowAndDescendants,
} from '../../injected/window-messages.js';
import { connectTools } from '../../protocol/message-port.js';
import type { JsonObject } from '../../util/json.js';
import type { CallableTool, OwnerDocument, PolyfillTool } from './common.js';

/** A cross-origin document that also runs this polyfill, with the tools that it exposes to this one. */
interface Peer extends OwnerDocument {
  entries: JsonObject[];
  hasLeft?: boolean;
}

/**
 * Implements the polyfill's `exposedTo` option over `postMessage`, which delivers each tool list only to its target
 * origin. Returns the tools that other documents expose to this one, and the function that notifies origins of a
 * change.
 */
export function shareExposedTools(
  tools: Map<string, PolyfillTool>,
  onChange: () => void,
): { toolsExposedHere(): CallableTool[]; notifyPeers(origins: string[]): void } {
  const peers = new Map<string, Peer>();

  function sendToolList({ window, origin }: Peer, isLeaving = false): void {
    const shown = [...tools.values()].filter(({ exposedTo }) => !isLeaving && exposedTo.includes(origin));
    postWindowMessage(window, origin, 'exposed', [DOCUMENT_ID, shown.map(({ entry }) => entry), isLeaving]);
  }

  addEventListener('pagehide', () => {
    for (const peer of peers.values()) sendToolList(peer, true);
  });
  addEventListener('pageshow', () => {
    for (const peer of peers.values()) sendToolList(peer);
  });
  onWindowMessage('exposed', ({ origin, source: window }, [id, entries, hasLeft]) => {
    if (origin === self.origin || origin === 'null') return;
    const last = peers.get(origin + id);
    const isChanged = entries.length || last?.entries.length;
    // The last message from an unloaded document has no source window.
    const peer: Peer = last ?? { window, origin, entries, isGone: () => peer.hasLeft || !window || window.closed };
    peers.set(origin + id, Object.assign(peer, { entries: [...entries], hasLeft }));
    if (!last) sendToolList(peer);
    if (isChanged) onChange();
  });
  onWindowMessage('call', ({ origin, ports: [port] }) => {
    async function call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
      const tool = tools.get(name);
      if (!tool?.exposedTo.includes(origin)) throw unknownToolError(name);
      // As with the browser's registry, another origin learns that a tool failed, but not why.
      return { ...(await tool.call(input, signal)), errorText: '' };
    }
    if (port) serveUntilPageHide({ tools: () => [], onChange: () => () => {}, call }, port);
  });
  // An empty list introduces this document, and each peer answers with its own.
  for (const target of windowAndDescendants(top))
    if (target !== window) postWindowMessage(target, '*', 'exposed', [DOCUMENT_ID, []]);

  return {
    toolsExposedHere: () => [...peers.values()].filter((peer) => !peer.isGone()).flatMap(toolsOf),
    notifyPeers(origins) {
      for (const peer of peers.values()) if (origins.includes(peer.origin)) sendToolList(peer);
    },
  };
}

function toolsOf(owner: Peer): CallableTool[] {
  return owner.entries.map((entry) => ({
    entry: Object(entry),
    owner,
    call(input, signal) {
      const { port1, port2 } = new MessageChannel();
      const remote = connectTools(port1);
      postWindowMessage(owner.window, owner.origin, 'call', undefined, port2);
      return remote.call(`${entry.name}`, input, signal).finally(remote.close);
    },
  }));
}
