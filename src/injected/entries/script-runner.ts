// Entry of the bundle that runs an agent's script and words its result. It runs in the page's main world. One command
// does both, since no further command reaches a document that the script has made navigate.
import type { ScriptReply } from '../../core/evaluation.js';
import { SCRIPT_START_EVENT } from '../../core/task-tracker.js';
import { attempt } from '../../util/ignore.js';
import { FormattedValue, isError } from '../scripts/format-value.js';

/** An agent's script. The driver holds on to it, and sets `isStopped`. */
interface Script {
  (this: Window, beforeResuming: (awaited: unknown) => Promise<unknown>, beforeIteration: () => void): Promise<unknown>;
  isStopped?: boolean;
  running?: Promise<unknown>;
}

const MAX_STACK_LENGTH = 5000;
/** The most that one pass of a loop counts for. A longer one may have waited for the person to answer a dialog. */
const MAX_ITERATION_MS = 250;

/** Resolves to the JSON of a `ScriptReply`, followed by its elements. */
export function run(script: Script, maxLoopMs: number): Promise<unknown> {
  // Without a holder, a promise that never settles is collected, and the browser reports that as an error.
  script.running = runAndFormat(script, maxLoopMs);
  return script.running;
}

async function runAndFormat(script: Script, maxLoopMs: number): Promise<unknown[]> {
  let [leftMs, checkedAt] = [maxLoopMs, Date.now()];
  // Once the tab's next document is ready, no command reaches this one, so a loop has to end by itself. The call also
  // lets the browser terminate a loop around `alert()`, which it otherwise does only after thousands of passes.
  function beforeIteration(): void {
    if (script.isStopped) return;
    const now = Date.now();
    leftMs -= Math.min(now - checkedAt, MAX_ITERATION_MS);
    checkedAt = now;
    if (leftMs < 0) throw new Error('The script was still running at the time limit, and was ended.');
  }
  async function beforeResuming(awaited: unknown): Promise<unknown> {
    try {
      return await awaited;
    } finally {
      if (script.isStopped) await new Promise(() => {});
    }
  }
  let value: unknown;
  let stack: string | undefined;
  dispatchEvent(new Event(SCRIPT_START_EVENT));
  try {
    value = await script.call(window, beforeResuming, beforeIteration);
  } catch (thrown) {
    value = thrown;
    stack = attempt(() => (isError(thrown) ? thrown.stack?.slice(-MAX_STACK_LENGTH) : '')) ?? '';
  }
  // The timers and listeners that the script has set may have loops too.
  leftMs = Infinity;
  const { parts, isCut, elements } = new FormattedValue(value);
  return [JSON.stringify({ parts, isCut, stack } satisfies ScriptReply), ...elements];
}
