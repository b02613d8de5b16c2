// Firefox closes a page's WebSockets as soon as it starts to navigate, so a tool that navigates sends its result by
// HTTP POST.

import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { MAX_LATE_ANSWER_MS } from '../../protocol/navigated-call.js';
import type { Channel } from '../../protocol/session.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { isObject, parseToolResultText } from '../../util/json.js';

const GOING_AWAY = 1001;

/**
 * Wraps a tab's socket as a channel. If the socket closes because the page navigates, the close event is briefly
 * delayed for the calls that were passed to `awaiting`.
 */
export function delayCloseForAnswers(
  socket: WebSocket,
): Channel & { awaiting<Value>(call: Promise<Value>): Promise<Value> } {
  const pending = new Set<Promise<unknown>>();
  return {
    send: (text) => socket.send(text),
    close: () => socket.close(),
    addEventListener(type, listener) {
      if (type === 'message') return socket.addEventListener(type, listener);
      socket.on('close', (code) => {
        const end = (): void => listener({ type });
        if (code !== GOING_AWAY) return end();
        setTimeout(end, MAX_LATE_ANSWER_MS).unref();
        // Wait one more turn, so that a result is forwarded to a secondary before the close is.
        void allIgnoringErrors(pending).then(() => setImmediate(end));
      });
    },
    awaiting(call) {
      pending.add(call);
      return call.finally(() => pending.delete(call));
    },
  };
}

/**
 * Delivers a result that a navigating tab has POSTed, as if it had come over the tab's socket. The POST goes to the
 * socket's own URL, which contains the token and the document's id.
 */
export class LateAnswerRouter {
  readonly #sockets = new Map<string, WebSocket>();

  expect(upgrade: IncomingMessage, socket: WebSocket): void {
    const key = keyOf(upgrade);
    this.#sockets.set(key, socket);
    const forget = (): unknown => this.#sockets.get(key) === socket && this.#sockets.delete(key);
    socket.on('close', () => setTimeout(forget, MAX_LATE_ANSWER_MS).unref());
  }

  deliver(post: IncomingMessage, text: string): boolean {
    const message = parseToolResultText(text);
    const socket = isObject(message) && message.type === 'result' && this.#sockets.get(keyOf(post));
    return !!socket && socket.emit('message', Buffer.from(text), false);
  }
}

function keyOf({ headers, url }: IncomingMessage): string {
  return `${headers.origin} ${url}`;
}
