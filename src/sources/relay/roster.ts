import type { WebSocket } from 'ws';
import type { HttpServer } from '../../http/server.js';
import { ROSTER_PATH } from '../../protocol/pairing.js';
import { admitExtension } from './extension-door.js';

export interface Roster {
  /** Returns the function that takes it off again. */
  add(port: number): () => void;
  close(): void;
}

/**
 * Tells the extension on which ports pagewires wait for it. Each has a link of its own, so no agent's calls pass
 * through another's process, or end with it.
 */
export function keepRoster(server: HttpServer, onRefused: (message: string) => void): Roster {
  const ports = new Set<number>();
  const readers = new Set<WebSocket>();

  function tell(): void {
    for (const reader of readers) reader.send(JSON.stringify([...ports]));
  }

  const close = admitExtension(server, ROSTER_PATH, {
    onRefused,
    onPaired(socket) {
      readers.add(socket.on('close', () => readers.delete(socket)));
      tell();
    },
  });
  return {
    add(port) {
      ports.add(port);
      tell();
      return () => ports.delete(port) && tell();
    },
    close,
  };
}
