import { withTimeout } from '../../../util/timeout.js';
import type { CdpTabHandle } from '../tab-handle.js';

/** Terminates a script that keeps the tab, or an out-of-process frame's `session`, from answering for `ms`. Returns whether it did. */
export async function endRunawayScript(tab: CdpTabHandle, ms: number, session = tab.session): Promise<boolean> {
  const { id, lifecycle, activeCall } = tab;
  // A tab that waits for its server or shows a dialog does not answer either. There, the next script to run would be terminated.
  const mayBeRunning = (): boolean =>
    !tab.isDialogOpen() &&
    lifecycle.serverAwaitedBy(id) === undefined &&
    (lifecycle.isParsing(id) || !lifecycle.isAnyLoading(0, (frameId) => frameId === id));
  const answers = (): Promise<boolean> => session.sendMayFail('Page.getFrameTree').then(() => true);
  if (!mayBeRunning() || (await withTimeout(ms, answers())) || !mayBeRunning()) return false;
  await withTimeout(ms, session.sendMayFail('Runtime.terminateExecution'));
  activeCall.progress.notes.push(`A script of the page had kept it busy for over ${ms / 1000} s, and was ended.`);
  return true;
}
