// Page access: what pagewire can do in a page that has no tool for the job.
import type { CustomToolContext } from './site-tools.js';
import type { Step } from './step.js';

export { STEP_KINDS, type Step } from './step.js';

/** The number of a target such as `e12`, also where it was copied with the rest of its control. */
export function parseReference(target: string): number | undefined {
  const [, number] = /^\s*\[?(?:@|ref=)?e(\d+)(?:\]?\s*$| [a-z]+ "| .*\]\s*$)/.exec(target) ?? [];
  return number ? Number(number) : undefined;
}

export interface StepReport {
  notes?: string[];
  /** The step typed into a field that is known to be no password's. */
  typedNoSecret?: boolean;
  /** It led to a new document, whose markup shows no sign of WebMCP. */
  lacksWebMcp?: boolean;
}

/** What went wrong in the page because of steps that were themselves done. */
export interface StepErrors {
  /** A sentence for each handler that threw, invalid form, canceled dialog, and failed request that was no read. */
  failures: string[];
  /** The method and address of each such request that has no answer. */
  unanswered: string[];
}

/** A step that could not be done. The message says why, and what to do instead. */
export class StepFailure extends Error {}

/** What the step looks for is not there, so far. Nothing at all was done. */
export class TargetNotFoundYet extends StepFailure {}

/** A step that was stopped before it did anything, and that is not to be tried again. */
export class StepNotRun extends StepFailure {}

/** A saved tool's step would have typed text from the tool's file into a password field. Nothing was typed. */
export class StoredPasswordFailure extends StepFailure {
  constructor() {
    const fix = 'Make it an argument without a default, such as {{password}}';
    super(`It would type text from a saved tool into a password field, and a password is never stored. ${fix}.`);
  }
}

/** An element, in words that outlast its document. */
export interface ElementIdentity {
  target: string;
  /** It is a password's field. */
  isSecret: boolean;
  /** Absent where it is in no row or card, or its own name says which. */
  inRow?: 'only' | 'one-of-several';
  /** Another row has the same texts, so the target goes by order. */
  isAmbiguous?: boolean;
}

export const HISTORY_MOVES = ['back', 'forward', 'reload'] as const;
export type NavigationDestination = URL | (typeof HISTORY_MOVES)[number];

export type ImageType = 'image/jpeg' | 'image/png';

export interface ConsoleEntry {
  /** A `notice` is pagewire's own, and says what is missing. */
  level: 'error' | 'warning' | 'log' | 'notice';
  /** By the browser's clock. */
  time: number;
  text: string;
}

/** A source gives the parts that its way of connecting has. */
export interface Automation {
  /** The page as a person sees it, in Markdown. */
  read?(): Promise<string>;
  /** Does one step as a person would. `next` is the one that follows it. */
  act?(step: Step, next?: Step): Promise<StepReport>;
  /** Those of all the call's steps so far. After the last step, it waits for the answers to their requests. */
  stepErrors?(isLast: boolean): Promise<StepErrors>;
  /** Nothing, unless the target means one element at this moment. `onlyInRow` passes over one that is in no row. */
  identify?(target: string, options?: { onlyInRow?: boolean }): Promise<ElementIdentity | undefined>;
  /** Resolves when the page has loaded and its tools are listed. */
  navigate?(to: NavigationDestination): Promise<void>;
  /** What its window shows, in base64. */
  screenshot?(type: ImageType): Promise<string>;
  /** Messages, uncaught errors and failed requests, oldest first. */
  console?(isWanted: (entry: Omit<ConsoleEntry, 'text'>) => boolean): Promise<ConsoleEntry[]>;
  /** For a custom tool. They last until the call ends. */
  controls?(): Promise<CustomToolContext>;
}
