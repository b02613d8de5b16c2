// Parses a client's bytes into a message, or into the error that answers them. A dropped request would never settle.
import { type JSONRPCErrorResponse, ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server';
import type { RefusalReason, RefusedCall } from '../../core/refused-request.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { describeInexactNumber, findInexactNumber, isObject, type JsonObject } from '../../util/json.js';
import { decodeUtf8 } from '../../util/utf8.js';

/** How many bytes at each end of an unparsable message are searched for its id, method and tool name. */
export const MESSAGE_EDGE_SIZE = 1024;

// Besides `params`, a request has only short members, so its id is near one of its ends.
const ID = /"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")/u.source;
const SHORT_MEMBER = /"(?:jsonrpc|method)"\s*:\s*"[^"]*"/.source;
const MEMBER = `\\s*(?:${ID}|${SHORT_MEMBER})\\s*`;
const OPENING = new RegExp(`^\\s*\\{(?:${MEMBER},)+`, 'u');
const CLOSING = new RegExp(`(?:,${MEMBER})+\\}\\s*$`, 'u');
// A tool's name counts only as the first or the last member of `params`, where it can't be one of the arguments.
const NAME = /\s*"name"\s*:\s*"(?<name>[^"\\]*)"\s*/.source;
const NAME_FIRST = new RegExp(`^\\s*\\{(?:${MEMBER},)*\\s*"params"\\s*:\\s*\\{${NAME}`, 'u');
const NAME_LAST = new RegExp(`,${NAME}\\}\\s*(?:,${MEMBER})*\\}\\s*$`, 'u');

/** The JSON-RPC error that answers a message which can't be accepted, and the tool calls to log for it. */
export class RefusedMessage {
  readonly response: JSONRPCErrorResponse;
  /** The tool calls in the message, for the call log. */
  readonly calls: readonly RefusedCall[];

  constructor(id: RequestId | undefined, code: ProtocolErrorCode, message: string, calls: RefusedCall[] = []) {
    this.response = { jsonrpc: '2.0', id, error: { code, message } };
    this.calls = calls;
  }
}

function outerMembersIn(head: Buffer, tail: Buffer): string {
  const ends = [
    OPENING.exec(`${head.subarray(0, MESSAGE_EDGE_SIZE)}`),
    CLOSING.exec(`${tail.subarray(-MESSAGE_EDGE_SIZE)}`),
  ];
  return ends.map((found) => found?.[0]).join();
}

/** The tool calls in a parsed message or batch that is being refused, for the call log. */
export function refusedCallsIn(message: unknown, reason: RefusalReason): RefusedCall[] {
  return [message].flat().flatMap((each) => {
    if (!isCall(each)) return [];
    const name = isObject(each.params) ? each.params.name : undefined;
    return { name: typeof name === 'string' ? name : undefined, reason };
  });
}

/**
 * Like `refusedCallsIn`, from only the two ends of a message. An oversized one with its method at neither counts as a
 * call.
 */
export function refusedCallsAtEdges(head: Buffer, tail: Buffer, reason: RefusalReason): RefusedCall[] {
  const method = /"method"\s*:\s*"([^"]*)"/.exec(outerMembersIn(head, tail))?.[1];
  if (method === undefined ? reason !== 'size' : method !== 'tools/call') return [];
  const found =
    NAME_FIRST.exec(`${head.subarray(0, MESSAGE_EDGE_SIZE)}`) ?? NAME_LAST.exec(`${tail.subarray(-MESSAGE_EDGE_SIZE)}`);
  return [{ name: found?.groups?.name, reason }];
}

/** Finds the id of an unparsable request near its ends. A client's reply yields none, since its id is the server's. */
export function findRequestIdAtEdges(head: Buffer, tail: Buffer = head): RequestId | undefined {
  const members = outerMembersIn(head, tail);
  const id = new RegExp(ID, 'u').exec(members)?.[1];
  if (!id || !members.includes('"method"')) return undefined;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}

/** The id of a parsed message, if that is a request. */
export function requestIdOf(message: unknown): RequestId | undefined {
  const id = isObject(message) && 'method' in message ? message.id : undefined;
  return typeof id === 'string' || typeof id === 'number' ? id : undefined;
}

/** Parses a message's bytes as JSON. Bad UTF-8, bad JSON or an inexact number in a call gives a `RefusedMessage`. */
export function parseMcpMessage(bytes: Buffer): unknown | RefusedMessage {
  let text: string;
  let message: unknown;
  try {
    text = decodeUtf8(bytes, 'The request');
    message = JSON.parse(text);
  } catch (cause) {
    const problem = cause instanceof SyntaxError ? `The request is not JSON: ${cause.message}` : errorMessage(cause);
    const reason = cause instanceof SyntaxError ? 'syntax' : 'encoding';
    // With its bad bytes replaced, it may well be JSON.
    const repaired = reason === 'encoding' && attempt(() => JSON.parse(`${bytes}`));
    const calls = repaired ? refusedCallsIn(repaired, reason) : refusedCallsAtEdges(bytes, bytes, reason);
    return new RefusedMessage(findRequestIdAtEdges(bytes), ProtocolErrorCode.ParseError, problem, calls);
  }
  const inexact = [message].flat().some(isCall) && findInexactNumber(text);
  if (!inexact) return message;
  const problem = `invalid_input: The tool was not called: ${describeInexactNumber(inexact)}`;
  return new RefusedMessage(
    requestIdOf(message),
    ProtocolErrorCode.InvalidParams,
    problem,
    refusedCallsIn(message, 'number'),
  );
}

function isCall(message: unknown): message is JsonObject {
  return isObject(message) && message.method === 'tools/call';
}
