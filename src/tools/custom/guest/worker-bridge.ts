// The guest's way out. It shares its world with the tool, so the worker checks whatever is sent.
import { PendingRequests } from '../../../util/requests.js';
import { boxValues, type SandboxReply } from '../protocol.js';
import { DOMException } from './abort.js';

export type WorkerBridge = (request: string) => string;

const { parse, stringify } = JSON;
const ERRORS: Record<string, ErrorConstructor> = { Error, RangeError, TypeError };
const requests = new PendingRequests<SandboxReply>();
let host: WorkerBridge;

export function connectToWorker(given: WorkerBridge): void {
  host = given;
}

/** Has the worker do something now. */
export function callWorker<Result>(name: string, ...args: unknown[]): Result {
  return unwrapReply(parse(host(stringify([name, boxValues(args)])))) as Result;
}

/** The same, of what takes time. `send` gets the id under which the reply comes. */
export function awaitWorkerReply(send: (id: number) => void): Promise<unknown> {
  return requests.send({ send, read: unwrapReply });
}

export function cancelWorkerReply(id: number): void {
  requests.reject(id, new Error('Nobody waits for this any more.'));
}

export function answer(id: number, reply: string): void {
  // A timer's reply is empty.
  requests.resolve(id, reply ? parse(reply) : {});
}

function unwrapReply({ value, error }: SandboxReply): unknown {
  if (!error) return value;
  const Kind = ERRORS[error.name];
  throw Kind ? new Kind(error.message) : new DOMException(error.message, error.name);
}
