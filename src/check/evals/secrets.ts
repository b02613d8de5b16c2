// Keeps the passwords of an evals file out of its reports, which end up in the logs of CI.

import { maskSecretArguments } from '../../schema/secrets.js';
import type { JsonObject } from '../../util/json.js';
import type { SecretMask } from '../../util/secret-mask.js';
import { type EvalContext, findToolByName } from './context.js';
import { type EvalCase, type Expectation, type ExpectedCall, groupMembers } from './format.js';
import type { EvalRun } from './run.js';

/**
 * The secrets, such as passwords, in the arguments that an eval case mentions. With a context, the tools' schemas also
 * mark secrets, and the calls that were made are searched too.
 */
export function findSecretsInCase({ messages, expectedCall }: EvalCase, context?: EvalContext): string[] {
  const made = context?.calls ?? [];
  function schemaOf(name: string): JsonObject | undefined {
    const called = made.find(({ registered }) => registered?.tool.name === name || registered?.listedName === name);
    return (called?.registered ?? (context && findToolByName(context, name)))?.tool.inputSchema;
  }
  const calls = [
    ...allCalls(expectedCall ?? []).map((call) => ({ name: call.functionName, input: call.arguments })),
    ...messages.flatMap((each) => (each.type === 'functioncall' ? { name: each.name, input: each.arguments } : [])),
    ...made,
  ];
  return calls.flatMap(({ name, input }) => maskSecretArguments(input, schemaOf(name)).secrets);
}

function allCalls(expectations: Expectation[]): ExpectedCall[] {
  return expectations.flatMap((each) => ('functionName' in each ? each : allCalls(groupMembers(each))));
}

/** A copy of an eval run's report with every secret masked. */
export function maskEvalRun({ calls, answer, failures, notes }: EvalRun, mask: SecretMask): EvalRun {
  const masked = (text?: string): string | undefined => text && mask.maskText(text);
  return {
    calls: calls.map((call) => ({
      ...call,
      arguments: mask.maskValue(call.arguments),
      result: mask.maskValue(call.result),
      navigatedTo: masked(call.navigatedTo),
      notes: call.notes.map((note) => mask.maskText(note)),
    })),
    answer: masked(answer),
    notes: notes?.map((note) => mask.maskText(note)),
    failures: failures.map((failure) => ({
      ...failure,
      message: mask.maskText(failure.message),
      expected: masked(failure.expected),
      actual: masked(failure.actual),
    })),
  };
}
