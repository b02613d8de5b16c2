// Output is checked in the worker, where the call's time limit also stops a schema's regular expression.

import { describeViolations } from '../../../../schema/describe-violations.js';
import { getSchemaValidator } from '../../../../schema/violations.js';
import type { JsonObject } from '../../../../util/json.js';
import type { SandboxFailure, SandboxJob, SandboxResult } from '../protocol.js';

/** The size of a `cdp` tool's output, in bytes. The figure is Kernel's. */
export const MAX_CUSTOM_OUTPUT_SIZE = 1_048_576;
/** The size of a `cdp` tool's error message, in bytes. The figure is Kernel's. */
export const MAX_CUSTOM_ERROR_SIZE = 65_536;

/** The name of a custom tool's source in QuickJS's stack traces. */
export const TOOL_FILE_NAME = 'tool-file';
const LINE_IN_STACK = new RegExp(`${TOOL_FILE_NAME}:(\\d+)`);

/**
 * Checks a tool's output against the size limit and its `outputSchema`. The errors begin with Kernel's words, which its
 * users may match on.
 */
export function checkOutput(json: string, { call, outputSchema }: SandboxJob): SandboxResult {
  if (!call) return { json };
  if (Buffer.byteLength(json) > MAX_CUSTOM_OUTPUT_SIZE) return toFailure('custom WebMCP output exceeds 1 MiB');
  const output: JsonObject = JSON.parse(json);
  const faults = outputSchema && describeViolations(getSchemaValidator(outputSchema).violations(output), ['output']);
  return faults ? toFailure(`output failed JSON Schema validation: ${faults}`) : { json };
}

/** Makes a job's result of an error thrown in the sandbox: the truncated message, and the line in the tool's file. */
export function toFailure(message: string, stack = ''): SandboxFailure {
  const bytes = Buffer.from(message);
  const error =
    bytes.length > MAX_CUSTOM_ERROR_SIZE ? `${bytes.subarray(0, MAX_CUSTOM_ERROR_SIZE)}...[truncated]` : message;
  return { error, line: Number(LINE_IN_STACK.exec(stack)?.[1]) || undefined };
}

/** Makes a job's result of a syntax error in a tool's source. */
export function toSyntaxFailure(thrown: Partial<Error> | null, source: string): SandboxResult {
  const { error, line = 1 } = toFailure(String(thrown?.message), thrown?.stack);
  const lastLine = source.trimEnd().split('\n').length;
  // A line past the file's end belongs to the code that `wrapSource` has put around it.
  const cause = line > lastLine ? 'the source ends too early, or has a second statement' : error;
  const form = 'It has to be one expression that gives an array of tools';
  return { error: `Syntax error: ${cause}. ${form}.`, line: Math.min(line, lastLine) };
}
