// What the automation engine offers to tools, for a page that has no tool of its own for the job, and how steps fail.
import type { CollectedList } from './collected.js';
import type { EmulationAutomation } from './emulation.js';
import type { EvaluationAutomation } from './evaluation.js';
import type { MocksAutomation } from './mocks.js';
import type { RequestLogAutomation } from './request-log.js';
import type { ScreenshotAutomation } from './screenshot.js';
import type { CustomToolContext } from './site-tools.js';
import type { Step } from './step.js';
import type { StepObservations } from './step-effects.js';

/** The number in a target that is a reference, such as `e12` or a copied `[e12 button "Save"]`. Nothing for a name. */
export function parseReference(target: string): number | undefined {
  const [, number] = /^\s*\[?(?:@|ref=)?e(\d+)(?:\]?\s*$| [a-z]+ "| .*\]\s*$)/.exec(target) ?? [];
  return number ? Number(number) : undefined;
}

/** What the engine has to say about a step that succeeded. */
export interface StepReport {
  notes?: string[];
  /** The step typed into a field that is known not to be a password field. */
  typedNoSecret?: boolean;
  /** The step led to a new document whose scripts do not mention WebMCP, so no tools need be waited for. */
  lacksWebMcp?: boolean;
  /** The step set a field and started no request, and the next sets a field too, so one wait serves both. */
  sharesWait?: boolean;
  /** The step led to a new document without scripts, which can't change by itself. */
  isStatic?: boolean;
  /** The step is optional and its target is absent, so nothing was done. */
  isPassedOver?: boolean;
  /** @internal What a `collect` step has found. */
  collected?: CollectedList;
  /** A target that finds that step's list in a later document. */
  listTarget?: string;
  /** Text that the step gives as its result. The answer has it whole, after its notes. */
  output?: string;
}

/** What went wrong in the page as a result of steps whose input was delivered. */
export interface StepErrors {
  observations: StepObservations;
  /** A sentence for each handler that threw, invalid form, canceled dialog, and failed write request. */
  failures: string[];
  /** The method and address of each write request that has no response. */
  unanswered: string[];
}

/** A step that could not be done. The message says why, and what to do instead. */
export class StepFailure extends Error {}

/** The step's target or text is not in the page, or not yet. Nothing was done, so the step may be tried again. */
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

/** An element described by its role, name and row, so that a saved tool can find it again in another document. */
export interface ElementIdentity {
  /** A step's target for it, such as `button "Remove" in "Sencha"`. */
  target: string;
  /** It is a password field. */
  isSecret: boolean;
  /** Absent where it is in no row or card, or its own name says which. */
  inRow?: 'only' | 'one-of-several';
  /** Another row has the same texts, so the target goes by order. */
  isAmbiguous?: boolean;
}

/** The words that `webmcp_navigate` takes in place of an address. */
export const HISTORY_MOVES = ['back', 'forward', 'reload'] as const;
/** Where a tab is sent: to an address, or through its history. */
export type NavigationDestination = URL | (typeof HISTORY_MOVES)[number];

/** One line of a page's console, as an agent gets it. */
export interface ConsoleEntry {
  /** A `notice` is pagewire's own, and says what is missing. */
  level: 'error' | 'warning' | 'log' | 'notice';
  /** By the browser's clock. */
  time: number;
  text: string;
}

/** What a snapshot shows. */
export interface SnapshotOptions {
  /** A reference or a name, as in a step. Only that part of the page is read. */
  target?: string;
  /** Every link gets its address. */
  links?: boolean;
}

/** The engine's operations on one page, for one call. An optional one is absent where the page's driver lacks its part. */
export interface Automation
  extends ScreenshotAutomation,
    RequestLogAutomation,
    EvaluationAutomation<StepReport>,
    EmulationAutomation,
    MocksAutomation {
  /** The page as a person sees it, in Markdown with the marks of core/snapshot.ts. */
  snapshot(options?: SnapshotOptions): Promise<string>;
  /** Does one step as a person would, or throws a `StepFailure`. `next` is the step that follows it. */
  act(step: Step, next?: Step): Promise<StepReport>;
  /** The errors of all the call's steps so far. After the last step, it waits for the responses to their requests. */
  stepErrors?(isLast: boolean): Promise<StepErrors>;
  /** Describes the one element that a target means now, if there is one. `onlyInRow` passes over one that is in no row. */
  identify?(target: string, options?: { onlyInRow?: boolean }): Promise<ElementIdentity | undefined>;
  /** Resolves when the page has loaded and its tools are listed. */
  navigate?(to: NavigationDestination): Promise<void>;
  /** Messages, uncaught errors and failed requests, oldest first. `skipsSourceMaps` is for entries that are not to be shown. */
  console?(
    isWanted: (entry: Omit<ConsoleEntry, 'text'>) => boolean,
    options?: { skipsSourceMaps?: boolean },
  ): Promise<ConsoleEntry[]>;
  /** The browser's half of a custom tool's helpers, until the call ends. tools/ adds it where the driver has raw CDP. */
  controls?(): Promise<CustomToolContext>;
}
