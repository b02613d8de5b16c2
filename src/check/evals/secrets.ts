// Keeps the passwords of an evals file out of its reports, which end up in the logs of CI.
import type { SecretMask } from '../../core/secret-mask.js';
import type { JsonObject } from '../../core/tool.js';
import { maskInput } from '../../schema/secrets.js';
import { type EvalCase, type Expectation, type ExpectedCall, membersOf } from './format.js';
import type { Run } from './run.js';
import { type Stage, toolNamed } from './stage.js';

/** Those of the calls that a case expects or tells of. With a stage, also by the tools' schemas, and of its calls. */
export function secretsOfCase({ messages, expectedCall }: EvalCase, stage?: Stage): string[] {
  const made = stage?.calls ?? [];
  function schemaOf(name: string): JsonObject | undefined {
    const called = made.find(({ registered }) => registered?.tool.name === name || registered?.listedName === name);
    return (called?.registered ?? (stage && toolNamed(stage, name)))?.tool.inputSchema;
  }
  const calls = [
    ...allCalls(expectedCall ?? []).map((call) => ({ name: call.functionName, input: call.arguments })),
    ...messages.flatMap((each) => (each.type === 'functioncall' ? { name: each.name, input: each.arguments } : [])),
    ...made,
  ];
  return calls.flatMap(({ name, input }) => maskInput(input, schemaOf(name)).secrets);
}

function allCalls(expectations: Expectation[]): ExpectedCall[] {
  return expectations.flatMap((each) => ('functionName' in each ? each : allCalls(membersOf(each))));
}

export function maskRun({ calls, answer, failures }: Run, mask: SecretMask): Run {
  const masked = (text?: string): string | undefined => text && mask.text(text);
  return {
    calls: calls.map((call) => ({
      ...call,
      arguments: mask.value(call.arguments),
      result: mask.value(call.result),
      navigatedTo: masked(call.navigatedTo),
      notes: call.notes.map((note) => mask.text(note)),
    })),
    answer: masked(answer),
    failures: failures.map((failure) => ({
      ...failure,
      message: mask.text(failure.message),
      expected: masked(failure.expected),
      actual: masked(failure.actual),
    })),
  };
}
