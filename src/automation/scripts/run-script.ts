// Runs an agent's script in the document that it is meant for, within the call's time.
import { StepFailure, type StepReport } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import { PagewireError } from '../../core/errors.js';
import type { CompiledScript, EvaluationDriver, ScriptEnd } from '../../core/evaluation.js';
import { DriverError } from '../../core/page-driver.js';
import { withTimeout } from '../../util/timeout.js';
import { runUnlessAborted } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { finishNavigation } from '../effects/step-navigation.js';
import { type ElementHandle, findPart } from '../locators/locator.js';
import { assertMayRunScripts, findFrame, scriptNotRunError } from './script-frame.js';
import { readScriptReply } from './script-reply.js';
import { type WrappedScript, wrapScript } from './wrap-script.js';

/** How a script gets the guards of a step, and the tracking of its effects. */
export interface StepGuards {
  run(doStep: () => Promise<StepReport>): Promise<StepReport>;
  prepareForInput(frame: DriverFrame): Promise<void>;
}

/** A script is ended this long before the call's time limit, or by this share of it, so that the answer can say so. */
const STOP_RESERVE_MS = 3000;
const STOP_RESERVE_SHARE = 0.4;
const IF_NO_ANSWER = 'If the tab gives no answer, close it and open the page again.';
const NOT_STOPPED = `The script had no result at the time limit, and the page has not confirmed that it was ended. ${IF_NO_ANSWER}`;
const PAGE_LEFT = 'The page navigated before it began. Check the page, and send it again if it still applies.';

/** Implements `EvaluationAutomation.evaluate`. `top` is the document that the call was allowed for. */
export async function runScript(
  context: AutomationContext,
  evaluation: EvaluationDriver,
  guards: StepGuards,
  { script, frameName, top }: { script: string; frameName: string | undefined; top: DriverFrame },
): Promise<{ end: ScriptEnd; report: StepReport }> {
  const { progress } = context;
  let compiled: CompiledScript | undefined;
  let end: ScriptEnd | undefined;
  try {
    const wrapped = wrapScript(script);
    const { frame, elementIds } = await findScriptTarget(context, wrapped, frameName);
    await assertMayRunScripts(context, frame);
    const ready = await context.waitForAnswer(() => evaluation.compile(frame, wrapped.source, elementIds));
    if ('syntaxError' in ready)
      throw scriptNotRunError(`${ready.syntaxError}${wrapped.errorLine ? `, in line ${wrapped.errorLine}` : ''}.`);
    compiled = ready;
    const report = await guards.run(async () => {
      await guards.prepareForInput(frame);
      if (!context.isCurrent(top) || !context.isCurrent(frame)) throw scriptNotRunError(PAGE_LEFT, 'unavailable');
      progress.signal.throwIfAborted();
      progress.setStatus({
        stage: 'while the script ran. It may have done a part of its work. pagewire tries to end it.',
      });
      end = await runUntilDeadline(context, frame, ready);
      // The browser gives up on a script as soon as the next document is ready, even if the script keeps that from coming.
      const state = end.kind === 'interrupted' ? `was broken off. ${IF_NO_ANSWER}` : 'had ended.';
      progress.setStatus({ stage: `while pagewire waited for the page, after the script ${state}` });
      if (!context.driver.lifecycle?.navigatingFrameId()) await context.nextAnimationFrame();
      return (await finishNavigation(context)) ?? {};
    });
    return { end: explainInterruption(end as ScriptEnd, context.isCurrent(frame)), report };
  } catch (error) {
    progress.signal.throwIfAborted();
    // A navigation that was refused or has timed out must not hide the result of the script that began it.
    if (end && error instanceof Error) return { end, report: { notes: [error.message] } };
    throw error instanceof StepFailure ? scriptNotRunError(error.message) : error;
  } finally {
    compiled?.dispose();
  }
}

/** Without a frame's name, a script runs where the elements are that it names. */
async function findScriptTarget(
  context: AutomationContext,
  { references }: WrappedScript,
  frameName: string | undefined,
): Promise<{ frame: DriverFrame; elementIds: number[] }> {
  const elements: ElementHandle[] = [];
  for (const reference of references) {
    const element = await findPart(context, `e${reference}`);
    if (typeof (await context.call(element.frame, 'snapshotPart', element.id)) !== 'string')
      throw scriptNotRunError(`e${reference} is no longer in the page, or shows another item. Read the page again.`);
    elements.push(element);
  }
  const frame = frameName ? await findFrame(context, frameName) : (elements[0]?.frame ?? context.mainFrame());
  const stranger = references.find((_, index) => elements[index]?.frame !== frame);
  if (stranger) throw scriptNotRunError(`It runs in one frame, and e${stranger} is in another. Use a call for each.`);
  return { frame, elementIds: elements.map(({ id }) => id) };
}

async function runUntilDeadline(
  context: AutomationContext,
  frame: DriverFrame,
  compiled: CompiledScript,
): Promise<ScriptEnd> {
  const { signal, timeLeftMs } = context.progress;
  const reserveMs = Math.min(STOP_RESERVE_MS, STOP_RESERVE_SHARE * timeLeftMs());
  const running = runUnlessAborted(signal, () => compiled.run(timeLeftMs() - reserveMs));
  try {
    // The clock stops while the person answers a dialog, so the time left is asked for again.
    while (!signal.aborted && timeLeftMs() > reserveMs) {
      const answer = await withTimeout(Math.max(timeLeftMs() - reserveMs, 1), running);
      if (answer) return await readScriptReply(context, frame, answer);
    }
  } catch (error) {
    if (error instanceof DriverError) return { kind: 'interrupted', reason: error.message };
    throw error;
  }
  const stopped = await compiled.stop();
  if (!stopped) throw new PagewireError('outcome_unknown', NOT_STOPPED);
  return { kind: 'timed-out', stopped };
}

/** The browser has several messages for a document that has gone, and sends them before it reports the next one. */
function explainInterruption(end: ScriptEnd, isDocumentThere: boolean): ScriptEnd {
  return end.kind === 'interrupted' && !isDocumentThere ? { kind: 'interrupted' } : end;
}
