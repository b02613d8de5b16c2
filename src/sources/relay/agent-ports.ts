import type { WebSocket } from 'ws';
import type { HttpServer } from '../../http/server.js';
import { AGENT_PORTS_PATH } from '../../protocol/pairing.js';
import { acceptExtensionSockets } from './extension-endpoint.js';

export interface AgentPortList {
  /** Returns the function that takes it off again. */
  add(port: number): () => void;
  close(): void;
}

/**
 * Tells the extension on which ports pagewires wait for it. Each has a link of its own, so no agent's calls pass
 * through another's process, or end with it.
 */
export function serveAgentPorts(server: HttpServer, onRefused: (message: string) => void): AgentPortList {
  const ports = new Set<number>();
  const readers = new Set<WebSocket>();

  function broadcast(): void {
    for (const reader of readers) reader.send(JSON.stringify([...ports]));
  }

  const close = acceptExtensionSockets(server, AGENT_PORTS_PATH, {
    onRefused,
    onPaired(socket) {
      readers.add(socket.on('close', () => readers.delete(socket)));
      broadcast();
    },
  });
  return {
    add(port) {
      ports.add(port);
      broadcast();
      return () => ports.delete(port) && broadcast();
    },
    close,
  };
}
