// What passes between the server, a worker and its guest. The guest has only JSON text, and is not trusted.
import type { FrameMatch } from '../../core/site-tools.js';
import type { JsonObject } from '../../util/json.js';

/** In bytes, for one evaluation or call. */
export const MAX_SANDBOX_MEMORY = 268_435_456;
/** Helper calls and timers of one call that are under way. */
export const MAX_SANDBOX_WAITS = 1000;

export interface SandboxCall {
  name: string;
  input: JsonObject;
  matches: FrameMatch[];
}

/** Without a call, the result is the definitions that the source evaluates to. */
export interface SandboxJob {
  source: string;
  call?: SandboxCall;
  outputSchema?: JsonObject;
}

/** A definition without its code. For a `page` tool, `execute` is a function's source. */
export interface RawDefinition {
  kind: unknown;
  patterns: unknown;
  tool: unknown;
  execute: string | boolean;
}

/** In an array, JSON would make null of undefined. */
export type BoxedValue = { value?: unknown };
export type SandboxReply = BoxedValue & { error?: { name: string; message: string } };
export type SandboxFailure = { error: string; line?: number };
export type SandboxResult = { json: string } | SandboxFailure;

/** A reply is the JSON of a `Reply`. */
export type MessageToWorker = { job: SandboxJob } | { id: number; reply: string };
export type MessageFromWorker =
  /** Unless it is free, the worker may still be running the job. */
  | { ending: SandboxResult; isFree: boolean }
  /** `readSize` counts the characters of all replies that it has taken so far. */
  | { id: number; helper: string; args: BoxedValue[]; readSize: number };

export function stoppedFailure(cause: string): SandboxFailure {
  return { error: `The code was stopped: ${cause}.` };
}

export function boxValues(values: readonly unknown[]): BoxedValue[] {
  return values.map((value) => ({ value }));
}

export function unboxValues(boxes: readonly BoxedValue[]): unknown[] {
  return boxes.map((box) => box?.value);
}
