// Entry of the bundle that runs an agent's script and words its result. It runs in the page's main world. One command
// does both, since no further command reaches a document that the script has made navigate.
import type { ScriptReply } from '../../core/evaluation.js';
import { SCRIPT_START_EVENT } from '../../core/task-tracker.js';
import { attempt } from '../../util/ignore.js';
import { FormattedValue, isError } from '../scripts/format-value.js';

/** An agent's script. The driver holds on to it, and sets `isStopped`. */
interface Script {
  (this: Window, beforeResuming: (awaited: unknown) => Promise<unknown>): Promise<unknown>;
  isStopped?: boolean;
  running?: Promise<unknown>;
}

const MAX_STACK_LENGTH = 5000;

/** Resolves to the JSON of a `ScriptReply`, followed by its elements. */
export function run(script: Script): Promise<unknown> {
  // Without a holder, a promise that never settles is collected, and the browser reports that as an error.
  script.running = runAndFormat(script);
  return script.running;
}

async function runAndFormat(script: Script): Promise<unknown[]> {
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
    value = await script.call(window, beforeResuming);
  } catch (thrown) {
    value = thrown;
    stack = attempt(() => (isError(thrown) ? thrown.stack?.slice(-MAX_STACK_LENGTH) : '')) ?? '';
  }
  const { parts, isCut, elements } = new FormattedValue(value);
  return [JSON.stringify({ parts, isCut, stack } satisfies ScriptReply), ...elements];
}
