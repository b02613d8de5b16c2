// Converts a call's outcome to the values that an evals file compares with.

import type { Outcome } from '../../core/tool.js';
import { logIgnored } from '../../util/ignore.js';
import { isObject, type JsonObject } from '../../util/json.js';

/** A call's outcome, in the forms that an eval case may expect. */
export interface EvalResult {
  /** The values that an expected `result` may match. The first is the one that Google's tool compares. */
  forms: unknown[];
  /** The values that an output schema may describe. Empty where the tool gave no answer of its own. */
  data: unknown[];
  /** The tool failed, or its answer says that it did. */
  isFailure: boolean;
}

/** Unwraps a call's outcome (MCP content, JSON in text, an error) into the forms that an eval case may expect. */
export function toEvalResult({ status, output, errorText, navigatedTo }: Outcome): EvalResult {
  if (status === 'awaiting_submission') return { forms: ['pending form submission'], data: [], isFailure: false };
  if (status !== 'completed')
    return { forms: [{ error: errorText ?? 'The call was canceled.' }], data: [], isFailure: true };
  if (output === undefined) return { forms: ['Success'], data: navigatedTo ? [] : [null], isFailure: false };

  const value = parsed(output);
  const { content, structuredContent, isError }: JsonObject = isObject(value) ? value : {};
  const text: unknown = Array.isArray(content) && content[0]?.type === 'text' ? content[0].text : undefined;
  if (isError === true) return { forms: [...(text ? [{ error: text }] : []), value], data: [], isFailure: true };
  const said = text === undefined ? [] : [text, parsed(text)];
  const inner = structuredContent === undefined ? said : [structuredContent];
  return {
    forms: [...said, ...inner, value, output],
    data: inner.length ? inner.toReversed() : [value, output],
    isFailure: reportsFailure(parsed(text ?? value)),
  };
}

/**
 * Whether an expected result was written for a failure. `{}` and `{"$any": true}` match an error too, but don't count.
 */
export function expectsFailure(expected: unknown, { forms: [first] }: EvalResult): boolean {
  if (typeof first === 'string' && reportsFailure(first)) return expected !== undefined;
  const { $eq = expected } = Object(expected) as JsonObject;
  const value = parsed($eq);
  return isObject(value) && ['error', 'isError', 'success'].some((key) => key in value);
}

/** Whether a result says that the tool failed, in one of the ways that Google's smoke test knows. */
function reportsFailure(value: unknown): boolean {
  if (typeof value === 'string') return /^\s*error[:\s]/i.test(value);
  return isObject(value) && (value.success === false || typeof value.error === 'string');
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch (error) {
    logIgnored(error);
    return value;
  }
}
