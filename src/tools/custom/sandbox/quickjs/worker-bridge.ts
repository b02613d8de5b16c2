// The only way out of QuickJS. The tool's code can tamper with all of it, so the worker validates whatever is sent.
import { PendingRequests } from '../../../../util/requests.js';
import { boxValues, type SandboxReply } from '../protocol.js';
import { DOMException } from './abort.js';

/** The one function that the worker gives to the sandbox. It takes a JSON request and returns a JSON reply. */
export type WorkerBridge = (request: string) => string;

const { parse, stringify } = JSON;
const ERRORS: Record<string, ErrorConstructor> = { Error, RangeError, TypeError };
const requests = new PendingRequests<SandboxReply>();
let host: WorkerBridge;

/** Sets the bridge that the sandbox's `callWorker` uses. */
export function connectToWorker(given: WorkerBridge): void {
  host = given;
}

/** Makes a synchronous request from the sandbox to its worker thread. */
export function callWorker<Result>(name: string, ...args: unknown[]): Result {
  return unwrapReply(parse(host(stringify([name, boxValues(args)])))) as Result;
}

/**
 * Waits in the sandbox for a reply that comes later, to a timer or a helper call. `send` gets the id that the reply
 * will carry.
 */
export function awaitWorkerReply(send: (id: number) => void): Promise<unknown> {
  return requests.send({ send, read: unwrapReply });
}

/** Rejects a pending `awaitWorkerReply`. */
export function cancelWorkerReply(id: number): void {
  requests.reject(id, new Error('Nobody waits for this any more.'));
}

/** Settles a pending `awaitWorkerReply`. The worker calls this export by name. */
export function answer(id: number, reply: string): void {
  // A timer's reply is empty.
  requests.resolve(id, reply ? parse(reply) : {});
}

function unwrapReply({ value, error }: SandboxReply): unknown {
  if (!error) return value;
  const Kind = ERRORS[error.name];
  throw Kind ? new Kind(error.message) : new DOMException(error.message, error.name);
}
