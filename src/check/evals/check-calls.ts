import type { Outcome } from '../../core/tool.js';
import type { PreparedCall } from '../../hub/prepared-call.js';
import { describeViolations, formatInputPath } from '../../schema/describe-violations.js';
import { getSchemaValidator } from '../../schema/violations.js';
import { excerptForLog, type JsonObject, jsonTypeOf } from '../../util/json.js';
import { type Difference, findDifference } from './constraints.js';
import type { Expectation, ExpectedCall } from './format.js';
import { expectsFailure, toEvalResult } from './results.js';
import { findSequenceMismatch } from './sequence.js';

/** A tool call that was made during an eval run, with its outcome. */
export interface ActualCall {
  /** The page's own name for the tool. */
  name: string;
  /** Absent where there was no such tool. */
  registered?: PreparedCall;
  input: unknown;
  /** A call that pagewire refused has an error outcome, like one that the tool failed. */
  outcome: Outcome;
}

/** One reason why an eval run failed, for the report. */
export interface EvalFailure {
  kind: 'page' | 'tool' | 'call' | 'error' | 'result' | 'output-schema' | 'exception' | 'model' | 'limit';
  message: string;
  /** JSON, cut off where it is long. */
  expected?: string;
  actual?: string;
  /** The expected call that it is about, by which the report finds the line in the file. */
  about?: ExpectedCall;
}

const shown = (value: unknown): string => excerptForLog(JSON.stringify(value) ?? 'nothing');
const callText = (name: string, input: unknown): string => `${name} ${input ? shown(input) : '(any arguments)'}`;

/**
 * Compares a call's result with the expected one, and returns the failure if they differ. A tool's error is a failure
 * unless one is expected.
 */
export function checkCallResult(expected: ExpectedCall, { name, outcome }: ActualCall): EvalFailure | undefined {
  const result = toEvalResult(outcome);
  const { forms } = result;
  const sides = (actual: unknown): Partial<EvalFailure> => ({
    expected: expected.result === undefined ? undefined : shown(expected.result),
    actual: shown(actual),
    about: expected,
  });
  if (result.isFailure && !expectsFailure(expected.result, result))
    return { kind: 'error', message: `${name} failed.`, ...sides(forms[0]) };
  if (expected.result === undefined) return undefined;
  const differences = forms.map((form) => findDifference(expected.result, form, ['result']));
  if (differences.includes(undefined)) return undefined;
  const nearest = Math.max(0, forms.map(jsonTypeOf).indexOf(jsonTypeOf(expected.result)));
  const message = `${name} gave another result. ${describeDifference(differences[nearest] as Difference)}`;
  return { kind: 'result', message: message.trim(), ...sides(forms[nearest]) };
}

/** Returns a failure if a call's result in an eval run breaks the tool's `outputSchema`. */
export function checkOutputSchema({ name, registered, outcome }: ActualCall): EvalFailure | undefined {
  const schema = registered?.tool.outputSchema;
  const { data, isFailure } = toEvalResult(outcome);
  if (!schema || isFailure || !data.length) return undefined;
  const verdicts = data.map((value) => getSchemaValidator(schema).violations(value as JsonObject));
  if (verdicts.some(({ length }) => !length)) return undefined;
  const message = `The result of ${name} breaks its outputSchema. ${describeViolations(verdicts[0] ?? [], ['result'])}`;
  return { kind: 'output-schema', message, actual: shown(data[0]) };
}

/**
 * Returns a failure unless a model's calls are the expected ones, in an allowed order and with the expected results.
 */
export function checkCallSequence(expectations: Expectation[], calls: ActualCall[]): EvalFailure | undefined {
  const argumentDifference = (expected: ExpectedCall, call: ActualCall): Difference | undefined =>
    expected.arguments ? findDifference(expected.arguments, call.input, ['arguments']) : undefined;
  const isMeant = (expected: ExpectedCall, call: ActualCall): boolean =>
    isNamed(expected, call) && !argumentDifference(expected, call);
  const fits = (expected: ExpectedCall, call: ActualCall): boolean =>
    isMeant(expected, call) &&
    ((expected.optional && expected.result === undefined) || !checkCallResult(expected, call));

  const mismatch = findSequenceMismatch(expectations, calls.length, (each, index) =>
    fits(each, calls[index] as ActualCall),
  );
  if (!mismatch) return undefined;
  const { index, candidates } = mismatch;
  const call = calls[index];
  const listed = (some: ExpectedCall[]): string =>
    excerptForLog(some.map((each) => callText(each.functionName, each.arguments)).join(', or ')) || 'no call';
  if (!call) {
    const missing = candidates.filter(({ optional }) => !optional);
    const message = `The model stopped before call ${index + 1}.`;
    return { kind: 'call', message, expected: listed(missing), actual: 'no call', about: missing[0] };
  }
  const meant = candidates.find((each) => isMeant(each, call));
  if (meant) return checkCallResult(meant, call);
  const sameName = candidates.find((each) => isNamed(each, call));
  const detail = sameName ? describeDifference(argumentDifference(sameName, call) as Difference) : '';
  return {
    kind: 'call',
    message: `The model's call ${index + 1} was not expected. ${detail}`.trim(),
    expected: listed(candidates),
    actual: callText(call.name, call.input),
    about: sameName ?? candidates[0],
  };
}

function isNamed({ functionName }: ExpectedCall, { name, registered }: ActualCall): boolean {
  return functionName === name || functionName === registered?.listedName;
}

/** Empty where the whole value differs, since the report shows both values anyway. */
function describeDifference({ path, expected, actual }: Difference): string {
  if (path.length === 1) return '';
  return `${formatInputPath(path)} should be ${shown(expected)}, but is ${actual === undefined ? 'missing' : shown(actual)}.`;
}
