import type { ToolSource } from '../core/tool-source.js';
import { messagePortChannel } from '../protocol/message-port.js';
import { serveToolSource } from '../protocol/serve.js';
import type { Untyped } from './registry/dialects.js';

/**
 * The kinds of `window.postMessage` that pagewire uses. All other traffic goes through private MessagePorts.
 * `followFrame` and `offerTools` use `ask`, `here` and `link`. The polyfill's `exposedTo` uses `exposed` and `call`.
 */
type WindowMessageKind = 'ask' | 'here' | 'link' | 'exposed' | 'call';

/** A random id that distinguishes this document from earlier and later documents in the same window. */
export const DOCUMENT_ID = Math.random();

/** Posts one of pagewire's messages to another window, if that window has the given origin. */
export function postWindowMessage(
  target: Window | null,
  origin: string,
  kind: WindowMessageKind,
  body?: unknown,
  ...ports: MessagePort[]
): void {
  target?.postMessage({ pagewire: kind, body }, origin, ports);
}

/** Listens for one kind of pagewire's messages from other windows. The listener has to check the sender's origin. */
export function onWindowMessage(
  kind: WindowMessageKind,
  listener: (event: MessageEvent & { source: Window }, body: Untyped) => void,
  signal?: AbortSignal,
): void {
  // A script can dispatch a synthetic event with any origin, but can't make it trusted.
  const onMessage = (event: Untyped): void =>
    event.isTrusted && event.data?.pagewire === kind && listener(event, event.data.body);
  addEventListener('message', onMessage, { signal });
}

/**
 * Serves a tool source on a port, and ends the session at `pagehide`, because a port does not report that its document
 * has unloaded. Returns the function that stops serving.
 */
export function serveUntilPageHide(source: ToolSource, port: MessagePort): () => void {
  const close = (): void => session.close();
  const session = serveToolSource(source, messagePortChannel(port), {
    onEnd: () => removeEventListener('pagehide', close),
  });
  addEventListener('pagehide', close);
  return close;
}

/** A window and all of its descendant frames, of any origin. */
export function windowAndDescendants(root: Window | null): Window[] {
  const found = root ? [root] : [];
  for (const each of found) for (let index = 0; index < each.length; index++) found.push(each[index] as Window);
  return found;
}

/** Logs a warning for the site's developer in the browser's console, with the prefix "pagewire:". */
export function warnInConsole(message: string): void {
  console.warn(`pagewire: ${message}`);
}
