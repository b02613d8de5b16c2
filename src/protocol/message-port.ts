import type { ToolSource } from '../core/tool-source.js';
import { connectToolSource } from './connect.js';
import { serveToolSource } from './serve.js';
import type { Channel } from './session.js';

/** Adapts a MessagePort to the `Channel` that the tool protocol runs on. */
export function messagePortChannel(port: MessagePort): Channel {
  port.start();
  return Object.assign(port, { send: port.postMessage });
}

/** Serves a tool source on a MessagePort, such as one to a worker. Returns the function that stops. */
export function serveTools(source: ToolSource, port: MessagePort): () => void {
  const session = serveToolSource(source, messagePortChannel(port));
  return () => session.close();
}

/** Connects to the tool source that `serveTools` serves on the other port. Close it when you terminate its worker. */
export function connectTools(port: MessagePort): ToolSource & { close(): void } {
  const { tools, faults, onChange, call, close } = connectToolSource(messagePortChannel(port));
  return { tools, faults, onChange, call, close: () => close() };
}
