// The file format of Google's webmcp-evals, which docs/testing.md describes.
import type { JsonObject } from '../../util/json.js';

/** One message of the conversation that an eval case begins with. */
export type EvalMessage =
  | { type?: 'message'; role: 'user' | 'model'; content: string }
  | { type: 'functioncall'; name: string; arguments?: JsonObject }
  | { type: 'functionresponse'; name: string; response: unknown };

/** A tool call that an eval case expects. Its arguments and result may hold matchers. */
export interface ExpectedCall {
  functionName: string;
  arguments?: JsonObject | null;
  result?: unknown;
  optional?: boolean;
}

/** An entry of an eval case's `expectedCall`: one call, or a group of them in a fixed or a free order. */
export type Expectation = ExpectedCall | { ordered: Expectation[] } | { unordered: Expectation[] };

/** One test of an evals file: a conversation, and the tool calls that should follow it. */
export interface EvalCase {
  name?: string | null;
  comment?: string;
  /** pagewire's own addition to the format: the arguments of `webmcp_emulate`. */
  emulate?: JsonObject | null;
  /** pagewire's own addition to the format: the arguments of `webmcp_mock`, for each mock. */
  mocks?: JsonObject[] | null;
  messages: EvalMessage[];
  expectedCall: Expectation[] | null;
}

/** The entries of an `ordered` or `unordered` group of expected calls. */
export function groupMembers(group: Exclude<Expectation, ExpectedCall>): Expectation[] {
  return 'ordered' in group ? group.ordered : group.unordered;
}

/** The expected calls that are not optional, flattened in the order in which they are written. */
export function requiredCalls(expectations: Expectation[] | null): ExpectedCall[] {
  return (expectations ?? []).flatMap((each) => {
    if ('functionName' in each) return each.optional ? [] : each;
    return requiredCalls(groupMembers(each));
  });
}

/** The name of an eval case in reports: its own, or else its first message, or else its number. */
export function evalCaseName({ name, messages }: EvalCase, index: number): string {
  const said = messages.find((message) => 'content' in message)?.content;
  return (name?.trim() || said?.trim() || `Case ${index + 1}`).normalize().replace(/\s+/g, ' ');
}
