// How a custom tool's helpers wait. Every wait ends with the call, and stands still while a person answers a dialog.
import type { AutomationContext } from '../../../automation/context.js';
import { POLL_INTERVAL_MS, pollUntil } from '../../../automation/polling.js';
import { DriverError } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { runUnlessAborted, SET_TIMEOUT_LIMIT_MS } from '../../../util/waiting.js';

/** How long the browser may take over one command of a custom tool, such as `js`. */
export const MAX_HELPER_COMMAND_MS = 30_000;

/** The helpers' deadline is this long before the call's, so that the tool can still give its own answer. */
const DEADLINE_MARGIN_MS = 500;
/** The time for a condition's first check, which even a wait of no length makes. */
const FIRST_CHECK_MS = 1000;
const MAX_POLL_PAUSE_MS = 5 * POLL_INTERVAL_MS;

/** The `Progress` of a custom tool's helpers. It may act, its deadline is earlier, and it also aborts when the tool returns. */
export interface HelperProgress extends Progress {
  /** Whether a dialog is open in any tab that the tool works in. */
  isDialogOpen(): boolean;
}

/** Derives the progress of a custom tool's helpers from that of its call. `signal` has to abort when the call's does. */
export function deriveHelperProgress(call: Progress, signal: AbortSignal, isDialogOpen: () => boolean): HelperProgress {
  return {
    ...call,
    signal,
    timeLeftMs: () => Math.max(0, Math.min(call.timeLeftMs() - DEADLINE_MARGIN_MS, SET_TIMEOUT_LIMIT_MS)),
    permissions: { ...call.permissions, mayAct: true },
    isDialogOpen,
  };
}

/** As much of `ms` as there is time for before the helpers' deadline. */
export function capToDeadline(progress: HelperProgress, ms: number): number {
  return Math.max(0, Math.min(ms, progress.timeLeftMs()));
}

/**
 * Waits for `work` for `ms` or until the helpers' deadline, and resolves to undefined if it takes longer. The wait begins
 * again after a dialog, whose time is the person's. Rejects once the call has ended.
 */
export async function waitWithin<Value>(
  progress: HelperProgress,
  ms: number,
  work: Promise<Value>,
): Promise<{ value: Value } | undefined> {
  const { signal, isDialogOpen } = progress;
  let giveUp!: (nothing: undefined) => void;
  const answer = new Promise<{ value: Value } | undefined>((resolve, reject) => {
    giveUp = resolve;
    work.then((value) => resolve({ value }), reject);
  });
  // After an abort, nothing else handles its rejection.
  answer.catch(ignore());
  const done = runUnlessAborted(signal, () => answer);
  try {
    for (;;) {
      let result = await withTimeout(Math.max(capToDeadline(progress, ms), 1), done);
      const hadDialog = isDialogOpen();
      while (!result && !signal.aborted && isDialogOpen()) result = await withTimeout(POLL_INTERVAL_MS, done);
      signal.throwIfAborted();
      if (result || !hadDialog) return result;
    }
  } finally {
    giveUp(undefined);
  }
}

/** The engine's `pollUntil`, within the helpers' deadline. A check during which the document goes counts as false. */
export async function waitForCondition(
  { progress, homeTab }: { progress: HelperProgress; homeTab: { context: AutomationContext } },
  ms: number,
  holds: () => boolean | Promise<boolean>,
): Promise<boolean> {
  let isAbandoned = false;
  async function check(): Promise<boolean> {
    try {
      return isAbandoned || (await holds());
    } catch (error) {
      if (error instanceof DriverError) return false;
      throw error;
    }
  }
  const polling = pollUntil(homeTab.context, ms, check, MAX_POLL_PAUSE_MS);
  try {
    return (await waitWithin(progress, Math.max(ms, FIRST_CHECK_MS), polling))?.value ?? false;
  } finally {
    isAbandoned = true;
  }
}

/** Waits for the browser's reply to a helper's CDP command. The errors are in Kernel's words, which tools match on. */
export async function waitForReply<Reply>(
  progress: HelperProgress,
  method: string,
  send: () => Promise<Reply>,
): Promise<Reply> {
  progress.signal.throwIfAborted();
  const ms = Math.round(capToDeadline(progress, MAX_HELPER_COMMAND_MS));
  if (!ms) throw new DriverError(`CDP ${method} could not run: the call's time is up`);
  const reply = await waitWithin(progress, MAX_HELPER_COMMAND_MS, send()).catch((error) => {
    if (!(error instanceof DriverError)) throw error;
    const { message, code } = error;
    const cause = code ? message : `Inspected target navigated or closed. ${message}`;
    throw new DriverError(`CDP ${method} failed: ${cause} (code ${code ?? -32000})`);
  });
  if (!reply) throw new DriverError(`CDP ${method} timed out after ${ms}ms`);
  return reply.value;
}
