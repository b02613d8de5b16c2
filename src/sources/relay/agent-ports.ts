import type { WebSocket } from 'ws';
import type { HttpServer } from '../../http/server.js';
import { AGENT_PORTS_PATH } from '../../protocol/pairing.js';
import { acceptExtensionSockets } from './extension-endpoint.js';

/** The ports on which pagewire processes wait for the extension to connect. */
export interface AgentPortList {
  /** Adds a port. Returns the function that removes it. */
  add(port: number): () => void;
  close(): void;
}

/**
 * Keeps the extension informed of the ports on which pagewire processes wait for it. Each process has its own link, so
 * no agent's calls pass through another's process or end with it.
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
