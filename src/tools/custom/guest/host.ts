// The guest's way out. It shares its world with the tool, so the worker checks whatever is sent.
import { Requests } from '../../../util/requests.js';
import { boxed, type Reply } from '../protocol.js';
import { DOMException } from './abort.js';

export type Host = (request: string) => string;

const { parse, stringify } = JSON;
const ERRORS: Record<string, ErrorConstructor> = { Error, RangeError, TypeError };
const requests = new Requests<Reply>();
let host: Host;

export function connect(given: Host): void {
  host = given;
}

/** Has the worker do something now. */
export function ask<Result>(name: string, ...args: unknown[]): Result {
  return settled(parse(host(stringify([name, boxed(args)])))) as Result;
}

/** The same, of what takes time. `send` gets the id under which the reply comes. */
export function waitFor(send: (id: number) => void): Promise<unknown> {
  return requests.ask({ send, read: settled });
}

export function giveUp(id: number): void {
  requests.fail(id, new Error('Nobody waits for this any more.'));
}

export function answer(id: number, reply: string): void {
  // A timer's reply is empty.
  requests.answer(id, reply ? parse(reply) : {});
}

function settled({ value, error }: Reply): unknown {
  if (!error) return value;
  const Kind = ERRORS[error.name];
  throw Kind ? new Kind(error.message) : new DOMException(error.message, error.name);
}
