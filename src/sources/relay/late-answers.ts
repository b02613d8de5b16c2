// Firefox closes a page's sockets the moment that it begins to navigate, so a tool that navigates posts its answer.

import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { MAX_LATE_ANSWER_MS } from '../../protocol/navigated-call.js';
import type { Channel } from '../../protocol/session.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { isObject, parseToolResultText } from '../../util/json.js';

const GOING_AWAY = 1001;

/** A socket whose end, when its page is going away, waits a moment for the calls that are given to `awaiting`. */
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
        // A turn later, so that an answer is passed on to a guest before the end is.
        void allIgnoringErrors(pending).then(() => setImmediate(end));
      });
    },
    awaiting(call) {
      pending.add(call);
      return call.finally(() => pending.delete(call));
    },
  };
}

/** Takes an answer that is posted to a socket's own URL, which holds the token and the document's id. */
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
