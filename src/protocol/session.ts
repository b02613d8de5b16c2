import { resultTooLargeError } from '../core/outcome.js';
import { debug, describeErrorForLog } from '../util/debug.js';
import { attempt, logIgnored } from '../util/ignore.js';
import { isObject, type JsonObject } from '../util/json.js';

/**
 * The largest message of the tool protocol, in characters: between frames, to a worker or through the relay. It allows
 * for JSON escapes, which can double a result's size.
 */
export const MAX_WIRE_MESSAGE_SIZE = 20_000_000;
/**
 * How many unrequested messages (tool lists, page info) one tab may send in a second. Beyond that, it is not read for a
 * second.
 */
export const MAX_RELAY_NOTICES_PER_SECOND = 200;

/**
 * The version of the tool protocol. Raise it only when an older release would misread a message, not for a new message
 * type.
 */
export const WIRE_VERSION = 1;

const UNREADABLE = "A message can't be read.";

/**
 * Thrown by a message handler to end the session of a peer that broke the protocol. Any other error is the handler's
 * own bug.
 */
export class MalformedMessageError extends Error {}

/** A two-way connection for text messages: the part that an open WebSocket and a MessagePort have in common. */
export interface Channel {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'message' | 'close', listener: (event: { type: string; data?: unknown }) => void): void;
}

/**
 * The message types of the tool protocol. Both ends begin with `hello` and may end with `bye`. The client sends `call`,
 * `cancel` and `refresh`. The server answers a request with `result`, and sends `tools`, `page`, `leaving`, `flushed`,
 * `errors` and `signs` as things happen. Messages keep their order, so a client that has a call's result also has the tool list
 * after that call.
 */
export type WireMessageType =
  | 'hello'
  | 'tools'
  | 'page'
  | 'leaving'
  | 'flushed'
  | 'errors'
  | 'signs'
  | 'call'
  | 'cancel'
  | 'refresh'
  | 'result'
  | 'bye';

/** One end of a JSON message session on a `Channel`. */
export interface WireSession<Type extends string = WireMessageType> {
  send(type: Type, fields?: object): void;
  /** Ends the session on both sides. `fault` says what the peer did wrong. */
  close(fault?: string): void;
}

/**
 * Starts a JSON message session on a channel, with the version handshake that client and server share. `onEnd` runs
 * once, and no message is delivered after it.
 */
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
