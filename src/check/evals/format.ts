// The file format of Google's webmcp-evals. docs/testing.md has it in words.
import type { JsonObject } from '../../util/json.js';

export type EvalMessage =
  | { type?: 'message'; role: 'user' | 'model'; content: string }
  | { type: 'functioncall'; name: string; arguments?: JsonObject }
  | { type: 'functionresponse'; name: string; response: unknown };

export interface ExpectedCall {
  functionName: string;
  arguments?: JsonObject | null;
  result?: unknown;
  optional?: boolean;
}

export type Expectation = ExpectedCall | { ordered: Expectation[] } | { unordered: Expectation[] };

export interface EvalCase {
  name?: string | null;
  comment?: string;
  messages: EvalMessage[];
  expectedCall: Expectation[] | null;
}

export function groupMembers(group: Exclude<Expectation, ExpectedCall>): Expectation[] {
  return 'ordered' in group ? group.ordered : group.unordered;
}

/** In the order in which they are written. */
export function requiredCalls(expectations: Expectation[] | null): ExpectedCall[] {
  return (expectations ?? []).flatMap((each) => {
    if ('functionName' in each) return each.optional ? [] : each;
    return requiredCalls(groupMembers(each));
  });
}

export function evalCaseName({ name, messages }: EvalCase, index: number): string {
  const said = messages.find((message) => 'content' in message)?.content;
  return (name?.trim() || said?.trim() || `Case ${index + 1}`).normalize().replace(/\s+/g, ' ');
}
