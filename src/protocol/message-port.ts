import type { ToolSource } from '../core/tool-source.js';
import { connectToolSource } from './connect.js';
import { serveToolSource } from './serve.js';
import type { Channel } from './session.js';

export function messagePortChannel(port: MessagePort): Channel {
  port.start();
  return Object.assign(port, { send: port.postMessage });
}

/** Offers a source on a port, such as one that leads to a worker. Returns the function that stops. */
export function serveTools(source: ToolSource, port: MessagePort): () => void {
  const session = serveToolSource(source, messagePortChannel(port));
  return () => session.close();
}

/** The source that `serveTools` offers on the other port. Close it when you terminate its worker. */
export function connectTools(port: MessagePort): ToolSource & { close(): void } {
  const { tools, faults, onChange, call, close } = connectToolSource(messagePortChannel(port));
  return { tools, faults, onChange, call, close: () => close() };
}
