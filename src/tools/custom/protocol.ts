// What passes between the server, a worker and its guest. The guest has only JSON text, and is not trusted.
import type { FrameMatch } from '../../core/site-tools.js';
import type { JsonObject } from '../../core/tool.js';

/** In bytes, for one evaluation or call. */
export const MAX_SANDBOX_MEMORY = 268_435_456;
/** Helper calls and timers of one call that are under way. */
export const MAX_SANDBOX_WAITS = 1000;

export interface Call {
  name: string;
  input: JsonObject;
  matches: FrameMatch[];
}

/** Without a call, the result is the definitions that the source evaluates to. */
export interface Job {
  source: string;
  call?: Call;
  outputSchema?: JsonObject;
}

/** A definition without its code. For a `page` tool, `execute` is a function's source. */
export interface Described {
  kind: unknown;
  patterns: unknown;
  tool: unknown;
  execute: string | boolean;
}

/** In an array, JSON would make null of undefined. */
export type Boxed = { value?: unknown };
export type Reply = Boxed & { error?: { name: string; message: string } };
export type Failure = { error: string; line?: number };
export type Ending = { json: string } | Failure;

/** A reply is the JSON of a `Reply`. */
export type ToWorker = { job: Job } | { id: number; reply: string };
export type FromWorker =
  /** Unless it is free, the worker may still be running the job. */
  | { ending: Ending; isFree: boolean }
  /** `readSize` counts the characters of all replies that it has taken so far. */
  | { id: number; helper: string; args: Boxed[]; readSize: number };

export function stopped(cause: string): Failure {
  return { error: `The code was stopped: ${cause}.` };
}

export function boxed(values: readonly unknown[]): Boxed[] {
  return values.map((value) => ({ value }));
}

export function unboxed(boxes: readonly Boxed[]): unknown[] {
  return boxes.map((box) => box?.value);
}
