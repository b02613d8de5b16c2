import type { ToolSource } from '../core/tool-source.js';
import { messagePortChannel } from '../protocol/message-port.js';
import { serveToolSource } from '../protocol/serve.js';
import type { Untyped } from './registry/dialects.js';

/**
 * What documents post to each other's windows; the rest goes through private ports.
 * Frames: `ask`, `here` and `link`. The registry's `exposedTo`: `exposed` and `call`.
 */
type WindowMessageKind = 'ask' | 'here' | 'link' | 'exposed' | 'call';

/** Tells this document from the others that its window has shown. */
export const DOCUMENT_ID = Math.random();

export function postWindowMessage(
  target: Window | null,
  origin: string,
  kind: WindowMessageKind,
  body?: unknown,
  ...ports: MessagePort[]
): void {
  target?.postMessage({ pagewire: kind, body }, origin, ports);
}

export function onWindowMessage(
  kind: WindowMessageKind,
  listener: (event: MessageEvent & { source: Window }, body: Untyped) => void,
  signal?: AbortSignal,
): void {
  // A script can dispatch an event with any origin, but can't make it trusted.
  const onMessage = (event: Untyped): void =>
    event.isTrusted && event.data?.pagewire === kind && listener(event, event.data.body);
  addEventListener('message', onMessage, { signal });
}

/** A port does not tell when its document goes, so this says goodbye in time. Returns the function that stops. */
export function serveUntilPageHide(source: ToolSource, port: MessagePort): () => void {
  const close = (): void => session.close();
  const session = serveToolSource(source, messagePortChannel(port), {
    onEnd: () => removeEventListener('pagehide', close),
  });
  addEventListener('pagehide', close);
  return close;
}

/** A window and all below it, of any origin. */
export function windowAndDescendants(root: Window | null): Window[] {
  const found = root ? [root] : [];
  for (const each of found) for (let index = 0; index < each.length; index++) found.push(each[index] as Window);
  return found;
}

export function warnInConsole(message: string): void {
  console.warn(`pagewire: ${message}`);
}
