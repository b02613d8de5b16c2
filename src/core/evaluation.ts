// The types of running an agent's script in a page, from the driver up to the tool.
import type { DriverFrame } from './driver-frame.js';

/** The length of a script, in characters. */
export const MAX_SCRIPT_LENGTH = 50_000;
/** How much of a script's result an answer shows, in characters. */
export const MAX_SCRIPT_RESULT_LENGTH = 10_000;
/** How many elements of a script's result get a reference. */
export const MAX_SCRIPT_RESULT_ELEMENTS = 50;

/** The names in stack traces of an agent's script, and of the code that runs it. */
export const SCRIPT_SOURCE_URL = 'pagewire-script';
export const SCRIPT_RUNNER_SOURCE_URL = 'pagewire-script-runner';

/** What a script has returned or thrown, as its page words it. The page can forge all of it. */
export interface ScriptReply {
  /** The value as text. A number stands for the element with that index, and is followed by the element's tag. */
  parts: (string | number)[];
  isCut: boolean;
  /** Set where the script has thrown. It is empty for a value without a stack trace. */
  stack?: string;
}

/** A script that its document has accepted, and that has not run yet. */
export interface CompiledScript {
  /** Its own loops throw a while after `loopLimitMs`. `nodeIds` has the browser's id of each element in the reply. */
  run(loopLimitMs: number): Promise<{ reply: unknown; nodeIds: (number | undefined)[] }>;
  /** Ends it at its next `await`, or at once if it keeps the page busy. Resolves to nothing if the page does not confirm that. */
  stop(): Promise<'was-busy' | 'was-waiting' | undefined>;
  dispose(): void;
}

/** Runs scripts in the page's own world, whatever its Content Security Policy. */
export interface EvaluationDriver {
  /**
   * `source` is a function that gets these elements of the document, and returns the script as an async function. That
   * gets a function through which it passes each value that it awaits, and one that it calls at each pass of a loop.
   */
  compile(frame: DriverFrame, source: string, elementIds: number[]): Promise<CompiledScript | { syntaxError: string }>;
}

/** How a script that began to run has ended. Its texts have references in place of elements. */
export type ScriptEnd =
  | { kind: 'returned'; text: string; isCut: boolean; elementCount: number }
  /** `line` is the script's own, and `stack` has the calls in the page's code. */
  | { kind: 'threw'; text: string; isCut: boolean; line?: number; stack: string }
  | { kind: 'timed-out'; stopped: 'was-busy' | 'was-waiting' }
  /** Its document went away, or the browser gave up for `reason`. */
  | { kind: 'interrupted'; reason?: string };

/** The part of `Automation` that runs scripts. `Report` is what the engine has to say about a step. */
export interface EvaluationAutomation<Report> {
  /**
   * Runs a script, and waits for the work that it starts as for a step's. `frame` is a part of a frame's
   * address, or the reference of its element or of one in it. Throws a `PagewireError` where the script has not run.
   */
  evaluate?(script: string, frame?: string): Promise<{ end: ScriptEnd; report: Report }>;
}
