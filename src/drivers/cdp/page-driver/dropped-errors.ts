// The browser replays only the end of a console. This adds what pagewire has recorded of the time before that.
import type { DroppedEntryCounts } from '../../../core/console-buffer.js';
import { MAX_CONSOLE_ERRORS, MAX_CONSOLE_TEXT } from '../../../core/console-buffer.js';
import { truncate } from '../../../util/text.js';
import type { CdpSession } from '../connection.js';
import type { ConsoleRecorder, RecordedEntry } from '../console-recorder.js';
import { type CollectedMessage, type ConsoleCollector, isReplayTruncated } from './console-collector.js';

/** The console entries from before the browser's replay, and how many are lost for good. */
export interface RecoveredErrors {
  entries: (RecordedEntry & Pick<CollectedMessage, 'contextId'>)[];
  dropped: DroppedEntryCounts;
  /** The browser had dropped messages before recording began. */
  mayLackErrors: boolean;
}

/** The smallest step that a time in milliseconds since 1970 can take. */
const TICK_MS = 0.001;
/** A page's clock has whole milliseconds, and the browser blurs them. */
const CLOCK_BLUR_MS = 2;

/** Finds the recorded errors that the replay lacks. `collector` has just received that replay on `session`. */
export async function recoverDroppedErrors(
  recorder: ConsoleRecorder,
  session: CdpSession,
  collector: ConsoleCollector,
): Promise<RecoveredErrors> {
  const { errors, browserMessages, otherCalls, isFromStart } = recorder.record;
  const replayed = collector.buffer.entries();
  const replayedErrors = replayed.filter(({ level, exceptionId }) => level === 'error' && exceptionId === undefined);
  const replayStart = replayed[0]?.time ?? 0;

  // The replay's errors are the last that were recorded. An error keeps the time that it once got, so that it is
  // never reported to a client as new twice.
  const recorded = errors.entries();
  const forgottenCount = Math.max(recorded.length + errors.dropped.errors - replayedErrors.length, 0);
  const forgotten = recorded.filter((entry) => entry.number < forgottenCount);
  for (const entry of recorded)
    entry.time ||= replayedErrors[entry.number - forgottenCount]?.time ?? replayStart - TICK_MS;
  const dropped = {
    errors: forgottenCount - forgotten.length + browserMessages.dropped.errors,
    others: Math.max(otherCalls - (collector.calls - replayedErrors.length), 0) + browserMessages.dropped.others,
  };
  const entries: RecoveredErrors['entries'] = [...forgotten, ...browserMessages.entries()];
  const isCut = isReplayTruncated(collector) || forgottenCount > 0 || dropped.others > 0;

  for (const contextId of isCut ? collector.pageContexts : []) {
    const uncaught = await uncaughtErrorsOf(session, contextId, recorder.uncaughtErrorsScript);
    const replayedCount = replayed.filter(
      (each) => each.contextId === contextId && each.exceptionId !== undefined,
    ).length;
    const lost = uncaught.errors.filter(
      ({ time }, index) => time < replayStart - CLOCK_BLUR_MS || index < uncaught.errors.length - replayedCount,
    );
    entries.push(...lost.map((each) => ({ ...each, level: 'error' as const, contextId })));
    if (uncaught.dropped)
      dropped.errors += Math.max(uncaught.errors.length + uncaught.dropped - replayedCount - lost.length, 0);
  }
  return { entries, dropped, mayLackErrors: isCut && !isFromStart };
}

/** The script runs in the page's own world, so its answer is checked. */
async function uncaughtErrorsOf(
  session: CdpSession,
  executionContextId: number,
  functionDeclaration: string,
): Promise<{ errors: { time: number; text: string }[]; dropped: number }> {
  const command = { executionContextId, functionDeclaration, returnByValue: true, silent: true };
  const { errors, dropped } = Object((await session.sendMayFail('Runtime.callFunctionOn', command))?.result.value);
  return {
    errors: (Array.isArray(errors) ? errors.slice(0, MAX_CONSOLE_ERRORS) : [])
      .map(Object)
      .map(({ time, text }) => ({ time: Number(time) || 0, text: truncate(`${text}`, MAX_CONSOLE_TEXT) })),
    dropped: Number(dropped) || 0,
  };
}
