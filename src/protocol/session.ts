import { resultTooLargeError } from '../core/outcome.js';
import { debug, describeErrorForLog } from '../util/debug.js';
import { attempt, logIgnored } from '../util/ignore.js';
import { isObject, type JsonObject } from '../util/json.js';

/** One message between frames, to a worker or through the relay. A result's escapes can double its size. */
export const MAX_WIRE_MESSAGE_SIZE = 20_000_000;
/** Lists and page facts from one tab of the relay. Past it, the tab is not read for a second. */
export const MAX_RELAY_NOTICES_PER_SECOND = 200;

/** Goes up only when an older release would misread a message. A new type of message needs no new version. */
export const WIRE_VERSION = 1;

const UNREADABLE = "A message can't be read.";

/** What a receiver throws to end the session of a peer that breaks the protocol. Any other error is the receiver's bug. */
export class MalformedMessageError extends Error {}

/** What an open WebSocket and a MessagePort have in common. */
export interface Channel {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'message' | 'close', listener: (event: { type: string; data?: unknown }) => void): void;
}

/**
 * Both ends begin with `hello` and may end with `bye`. The connecting end sends `call`, `cancel` and `refresh`. The
 * serving end sends `result` for a request, and `tools`, `page`, `leaving` and `signs` as things happen. Messages keep their
 * order, so whoever has a call's result also has the list that the call left.
 */
export type WireMessageType =
  'hello' | 'tools' | 'page' | 'leaving' | 'signs' | 'call' | 'cancel' | 'refresh' | 'result' | 'bye';

export interface WireSession<Type extends string = WireMessageType> {
  send(type: Type, fields?: object): void;
  /** Ends both sides. `fault` says what the other side did wrong. */
  close(fault?: string): void;
}

/** The half of the protocol that both ends share. `onEnd` runs once, and no message comes after it. */
export function openWireSession<Type extends string = WireMessageType>(
  channel: Channel,
  onMessage: (message: JsonObject) => void,
  onEnd: (fault?: string) => void,
): WireSession<Type> {
  let isOpen = true;
  let hasReceivedHello = false;

  function send(type: Type | WireMessageType, fields?: object): void {
    const text = JSON.stringify({ type, ...fields });
    if (text.length > MAX_WIRE_MESSAGE_SIZE) throw resultTooLargeError();
    if (!isOpen) return;
    debug('wire', () => `sent ${summaryOf({ type, ...fields }, text)}`);
    channel.send(text);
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
    if (type === 'bye') end(typeof fault === 'string' ? fault.slice(0, 200) : undefined);
    else if (hasReceivedHello) onMessage(message);
    else if (type !== 'hello') close(UNREADABLE);
    else if (version === WIRE_VERSION) hasReceivedHello = true;
    else close(`The wire versions are ${WIRE_VERSION} and ${Number(version)}. Update pagewire.`);
  }

  channel.addEventListener('close', () => end());
  channel.addEventListener('message', ({ data }) => {
    if (!isOpen) return;
    const message: unknown = attempt(() => JSON.parse(data as string));
    if (!isObject(message)) return close(UNREADABLE);
    debug('wire', () => `received ${summaryOf(message, data as string)}`);
    try {
      receive(message);
    } catch (error) {
      if (error instanceof MalformedMessageError) logIgnored(error);
      else debug('listener', () => `A listener for the wire threw ${describeErrorForLog(error)}`);
      close(UNREADABLE);
    }
  });
  send('hello', { version: WIRE_VERSION });
  return { send, close };
}

function summaryOf({ type, id }: JsonObject, text: string): string {
  const name = typeof type === 'string' ? type.slice(0, 20) : 'unknown';
  return `${name}${typeof id === 'number' ? ` #${id}` : ''}, ${text.length} characters`;
}
