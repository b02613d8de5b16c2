// The messages between the main thread (pool.ts), a worker thread (worker/) and the code inside QuickJS (quickjs/).
// QuickJS exchanges only JSON text, and is not trusted.
import type { FrameMatch } from '../../../core/site-tools.js';
import type { JsonObject } from '../../../util/json.js';

/** The memory of the sandbox for one evaluation or one call of a custom tool, in bytes. */
export const MAX_SANDBOX_MEMORY = 268_435_456;
/** How many helper calls and timers one call of a custom tool may have pending. */
export const MAX_SANDBOX_WAITS = 1000;

/** Which tool of a source the sandbox is to run, and the arguments of its `execute`. */
export interface SandboxCall {
  name: string;
  input: JsonObject;
  matches: FrameMatch[];
}

/**
 * One run of a custom tool's source in a sandbox. Without `call`, the result is the definitions that it evaluates to.
 */
export interface SandboxJob {
  source: string;
  call?: SandboxCall;
  outputSchema?: JsonObject;
}

/**
 * A custom tool's definition as the sandbox reports it, not yet validated. `execute` is the function's source for a
 * `page` tool, and otherwise says whether there is a function.
 */
export interface RawDefinition {
  kind: unknown;
  patterns: unknown;
  tool: unknown;
  execute: string | boolean;
}

/** A value wrapped in an object, because JSON would turn `undefined` in an array into null. */
export type BoxedValue = { value?: unknown };
/** The value or the error with which a request from inside the sandbox is answered. */
export type SandboxReply = BoxedValue & { error?: { name: string; message: string } };
/** Why a sandbox job failed, with the line of the tool's file if it is known. */
export type SandboxFailure = { error: string; line?: number };
/** How a sandbox job ended. `readsEnvironment` says that an evaluation used the clock, randomness or the locale. */
export type SandboxResult = { json: string; readsEnvironment?: boolean } | SandboxFailure;

/** What the main thread sends to a sandbox's worker: a job, or the JSON of the `SandboxReply` to a helper call. */
export type MessageToWorker = { job: SandboxJob } | { id: number; reply: string };
/** What a sandbox's worker sends to the main thread: the job's result, or a helper call. */
export type MessageFromWorker =
  /** Unless `isFree`, the worker may still be running the job, and has to be terminated. */
  | { result: SandboxResult; isFree: boolean }
  /** `readSize` counts the characters of all the replies that the worker has received so far. */
  | { id: number; helper: string; args: BoxedValue[]; readSize: number };

/** The result of a sandbox job that pagewire stopped for going over a limit. */
export function stoppedFailure(cause: string): SandboxFailure {
  return { error: `The code was stopped: ${cause}.` };
}

/** Wraps arguments for JSON, so that `undefined` among them survives. */
export function boxValues(values: readonly unknown[]): BoxedValue[] {
  return values.map((value) => ({ value }));
}

/** The inverse of `boxValues`. */
export function unboxValues(boxes: readonly BoxedValue[]): unknown[] {
  return boxes.map((box) => box?.value);
}
