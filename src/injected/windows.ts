import type { ToolSource } from '../core/tool-source.js';
import { portChannel } from '../protocol/ports.js';
import { serve } from '../protocol/serve.js';
import type { Loose } from './registry/dialects.js';

/**
 * What documents post to each other's windows; the rest goes through private ports.
 * Frames: `ask`, `here` and `link`. The registry's `exposedTo`: `exposed` and `call`.
 */
type Kind = 'ask' | 'here' | 'link' | 'exposed' | 'call';

/** Tells this document from the others that its window has shown. */
export const DOCUMENT_ID = Math.random();

export function post(target: Window | null, origin: string, kind: Kind, body?: unknown, ...ports: MessagePort[]): void {
  target?.postMessage({ pagewire: kind, body }, origin, ports);
}

export function onPost(
  kind: Kind,
  listener: (event: MessageEvent & { source: Window }, body: Loose) => void,
  signal?: AbortSignal,
): void {
  // A script can dispatch an event with any origin, but can't make it trusted.
  const onMessage = (event: Loose): void =>
    event.isTrusted && event.data?.pagewire === kind && listener(event, event.data.body);
  addEventListener('message', onMessage, { signal });
}

/** A port does not tell when its document goes, so this says goodbye in time. Returns the function that stops. */
export function serveWhileShown(source: ToolSource, port: MessagePort): () => void {
  const close = (): void => session.close();
  const session = serve(source, portChannel(port), { onEnd: () => removeEventListener('pagehide', close) });
  addEventListener('pagehide', close);
  return close;
}

/** A window and all below it, of any origin. */
export function windowsFrom(root: Window | null): Window[] {
  const found = root ? [root] : [];
  for (const each of found) for (let index = 0; index < each.length; index++) found.push(each[index] as Window);
  return found;
}

export function warn(message: string): void {
  console.warn(`pagewire: ${message}`);
}
