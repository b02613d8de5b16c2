// The SDK's own transport ends at a long line, drops one that it can't parse, and takes requests from a client that
// reads nothing.

import type { Readable, Writable } from 'node:stream';
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import type { RefusedCall } from '../../core/refused-request.js';
import { logIgnored } from '../../util/ignore.js';
import { createLineReader, type OversizedLine } from './line-reader.js';
import {
  findRequestIdAtEdges,
  parseMcpMessage,
  RefusedMessage,
  refusedCallsAtEdges,
  refusedCallsIn,
  requestIdOf,
} from './parse-message.js';
import { RequestScheduler, type RequestSchedulerOptions } from './request-scheduler.js';

/** The size of one message to an MCP client, in bytes. */
export const MAX_MESSAGE_SIZE = 9_437_184;
/** The size of one request from a stdio client, in bytes. */
export const MAX_STDIO_REQUEST_SIZE = 10_485_760;
/** The total size of the answers that a stdio client has not read, in bytes. */
export const MAX_BACKLOG_SIZE = 536_870_912;
/** The total size of a stdio client's requests that have not started, in bytes. Then stdin is paused. */
export const MAX_WAITING_REQUESTS_SIZE = 33_554_432;

/** With this many bytes unread, no request is started. */
const BACKED_UP_SIZE = 1_048_576;
/** An answer this small takes no more room than the error that would stand for it. */
const SMALL_SIZE = 1024;
const SPACE = 0x20;

/** The streams and callbacks of a `StdioTransport`. */
export interface StdioOptions extends Pick<RequestSchedulerOptions, 'catchUp'> {
  input: Readable;
  output: Writable;
  warn(message: string): void;
  onRefusedCall?(call: RefusedCall): void;
}

/**
 * An MCP transport on stdin and stdout that answers every request, even an unparsable one, and applies backpressure.
 */
export class StdioTransport implements Transport {
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];
  onmessage?: Transport['onmessage'];
  /** Resolves with the cause when the client has gone. */
  readonly ended: Promise<string>;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #warn: (message: string) => void;
  readonly #onRefusedCall: StdioOptions['onRefusedCall'];
  readonly #scheduler: RequestScheduler;
  #resolveEnded!: (cause: string) => void;
  #isClosed = false;

  constructor({ input, output, warn, catchUp, onRefusedCall }: StdioOptions) {
    this.#input = input;
    this.#output = output;
    this.#warn = warn;
    this.#onRefusedCall = onRefusedCall;
    this.ended = new Promise((resolve) => {
      this.#resolveEnded = resolve;
    });
    const start = (request: JSONRPCRequest): void => {
      this.#applyBackpressure();
      this.onmessage?.(request);
    };
    this.#scheduler = new RequestScheduler({
      start,
      catchUp,
      isBackedUp: () => output.writableLength > BACKED_UP_SIZE,
    });
  }

  async start(): Promise<void> {
    const linesOf = createLineReader(MAX_STDIO_REQUEST_SIZE);
    this.#input.on('data', (chunk: Buffer) => {
      for (const line of linesOf(chunk)) if (!this.#isClosed) this.#receive(line);
      this.#applyBackpressure();
    });
    for (const event of ['end', 'close']) this.#input.on(event, () => this.#end('the client closed stdin'));
    this.#input.on('error', ({ message }) => this.#end(`stdin can't be read (${message})`));
    this.#output.on('error', ({ message }) => this.#end(`the client closed stdout (${message})`));
    this.#output.on('drain', () => {
      this.#scheduler.startWaiting();
      this.#applyBackpressure();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#isClosed) throw new Error('The client has gone.');
    const bytes = Buffer.from(serializeMessage(message));
    const reason = this.#whyUnsendable(bytes.length);
    if ('method' in message) {
      if (reason) throw new Error(reason);
      return this.#write(bytes);
    }
    this.#scheduler.answered(message.id);
    if (!reason) return this.#write(bytes);
    const problem = `over_limit: The request was carried out, but its answer is dropped: ${reason}.`;
    this.#refuse(new RefusedMessage(message.id, ProtocolErrorCode.InternalError, problem));
  }

  async close(): Promise<void> {
    this.#end('the connection was closed');
  }

  #receive(line: Buffer | OversizedLine): void {
    if (!('head' in line) && line.every((byte) => byte <= SPACE)) return;
    const message = 'head' in line ? tooLong(line) : asJsonRpc(line);
    if (message instanceof RefusedMessage) this.#refuse(message);
    else if ('method' in message && 'id' in message) this.#scheduler.add(message as JSONRPCRequest, line.length);
    else {
      if ('method' in message && message.method === 'notifications/cancelled')
        this.#scheduler.cancel(message.params?.requestId);
      this.onmessage?.(message);
    }
  }

  #refuse({ response, calls }: RefusedMessage): void {
    for (const call of calls) this.#onRefusedCall?.(call);
    // No client shows an error that belongs to none of its requests.
    if (response.id === undefined) this.#warn(response.error.message);
    this.#write(Buffer.from(serializeMessage(response)));
  }

  #whyUnsendable(size: number): string | undefined {
    if (size > MAX_MESSAGE_SIZE) return `it is over ${MAX_MESSAGE_SIZE} bytes`;
    if (size <= SMALL_SIZE || this.#output.writableLength + size <= MAX_BACKLOG_SIZE) return undefined;
    return `the client has left ${MAX_BACKLOG_SIZE} bytes of earlier answers unread`;
  }

  #write(bytes: Buffer): void {
    const output = this.#output;
    // Answers that are ready together leave in one write.
    if (!output.writableCorked) {
      output.cork();
      process.nextTick(() => output.uncork());
    }
    output.write(bytes);
  }

  /** Input is paused only at the limits, since a paused stream does not show that the client has gone. */
  #applyBackpressure(): void {
    const isFull = this.#scheduler.size > MAX_WAITING_REQUESTS_SIZE || this.#output.writableLength > MAX_BACKLOG_SIZE;
    if (isFull || this.#isClosed) this.#input.pause();
    else this.#input.resume();
  }

  #end(cause: string): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#scheduler.close();
    this.#input.pause();
    this.onclose?.();
    this.#resolveEnded(cause);
  }
}

function tooLong({ head, tail, length }: OversizedLine): RefusedMessage {
  const problem = `The request has ${length} bytes, and the limit is ${MAX_STDIO_REQUEST_SIZE}`;
  const message = `over_limit: ${problem}, so it was not carried out. Send less in one call.`;
  return new RefusedMessage(
    findRequestIdAtEdges(head, tail),
    ProtocolErrorCode.InvalidRequest,
    message,
    refusedCallsAtEdges(head, tail, 'size'),
  );
}

function asJsonRpc(line: Buffer): JSONRPCMessage | RefusedMessage {
  const message = parseMcpMessage(line);
  try {
    return message instanceof RefusedMessage ? message : parseJSONRPCMessage(message);
  } catch (error) {
    logIgnored(error);
    const problem = 'The message is not one of JSON-RPC 2.0. Send "jsonrpc", "id", "method" and an object as "params".';
    return new RefusedMessage(
      requestIdOf(message),
      ProtocolErrorCode.InvalidRequest,
      problem,
      refusedCallsIn(message, 'shape'),
    );
  }
}
