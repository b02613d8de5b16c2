// The errors that a page has while one of its own tools is called. The document reports them ahead of each reply, so a
// call without any pays nothing.
import type { Frame } from './frame.js';

/** How many errors of one document the answer to a call of its tool can have. */
export const MAX_CALL_ERRORS = 3;

/** An error as its document reports it. */
export interface ReportedError {
  ageMs: number;
  /** False for what a tool's handler has thrown, which is also the call's outcome. */
  isUncaught: boolean;
  /** Its message and stack trace. */
  text: string;
}

/** A reported error, once it has been validated. */
export interface CallError extends Omit<ReportedError, 'ageMs'> {
  frame: Frame;
  /** By `performance.now()`. */
  at: number;
  /** `text` with its places in the original source, as far as there are source maps. */
  withOriginalPositions(): Promise<string>;
}
