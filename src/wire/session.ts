import { MAX_WIRE_MESSAGE_SIZE } from '../core/limits.js';
import { resultTooLarge } from '../core/outcome.js';
import type { JsonObject } from '../core/tool.js';

/** Goes up only when an older release would misread a message. A new type of message needs no new version. */
export const WIRE_VERSION = 1;

/** What an open WebSocket and a MessagePort have in common. */
export interface Channel {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'message' | 'close', listener: (event: { type: string; data?: unknown }) => void): void;
}

/**
 * Both ends begin with `hello` and may end with `bye`. The connecting end sends `call`, `cancel` and `refresh`. The
 * serving end sends `result` for a request, and `tools`, `page` and `leaving` as things happen. Messages keep their
 * order, so whoever has a call's result also has the list that the call left.
 */
export type MessageType = 'hello' | 'tools' | 'page' | 'leaving' | 'call' | 'cancel' | 'refresh' | 'result' | 'bye';

export interface Session<Type extends string = MessageType> {
  send(type: Type, fields?: object): void;
  /** Ends both sides. `fault` says what the other side did wrong. */
  close(fault?: string): void;
}

/** The half of the protocol that both ends share. `onEnd` runs once, and no message comes after it. */
export function openSession<Type extends string = MessageType>(
  channel: Channel,
  onMessage: (message: JsonObject) => void,
  onEnd: (fault?: string) => void,
): Session<Type> {
  let isOpen = true;
  let isGreeted = false;

  function send(type: Type | MessageType, fields?: object): void {
    const text = JSON.stringify({ type, ...fields });
    if (text.length > MAX_WIRE_MESSAGE_SIZE) throw resultTooLarge();
    if (isOpen) channel.send(text);
  }

  function end(fault?: string): void {
    if (!isOpen) return;
    isOpen = false;
    channel.close();
    onEnd(fault);
  }

  function close(fault?: string): void {
    send('bye', { fault });
    end(fault);
  }

  function receive(message: JsonObject): void {
    const { type, version, fault } = message;
    if (type === 'bye') end(fault ? `${fault}`.slice(0, 200) : undefined);
    else if (isGreeted) onMessage(message);
    else if (type !== 'hello') throw new TypeError('The greeting is missing.');
    else if (version === WIRE_VERSION) isGreeted = true;
    else close(`The wire versions are ${WIRE_VERSION} and ${Number(version)}. Update pagewire.`);
  }

  channel.addEventListener('close', () => end());
  channel.addEventListener('message', ({ data }) => {
    try {
      if (isOpen) receive(JSON.parse(data as string));
    } catch {
      close("A message can't be read.");
    }
  });
  send('hello', { version: WIRE_VERSION });
  return { send, close };
}
