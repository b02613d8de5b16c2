// Reads a tab that a step has opened, so that the client need not ask for it.
import type { Page } from '../../core/page.js';
import { errorMessage } from '../../util/error-message.js';
import { truncate } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { pageHeading, showPageStart, takeSnapshot } from './snapshots.js';
import { runInTab } from './tab-queue.js';

/** How many bytes of a pop-up an answer shows, beside the changes of the page that opened it. */
export const MAX_POP_UP_READING_SIZE = 8000;
/** How long an answer waits for the reading of a pop-up. */
export const MAX_POP_UP_READ_MS = 5000;

/**
 * The section of an answer that shows the start of a pop-up. It is empty where a reading needs the person's approval,
 * since that was given only for the page that the steps ran in.
 */
export async function describePopUp(context: TabContext, page: Page): Promise<string> {
  const { hub, options, progress } = context;
  if ((options.confirm ?? hub.policy.confirm) === 'always' || !page.withDriver) return '';
  const unread = (cause: string): string => `Page ${page.id} can't be shown. ${truncate(cause, 400)}`;
  const limit = new AbortController();
  const abort = (): void => limit.abort();
  const timer = setTimeout(abort, Math.min(MAX_POP_UP_READ_MS, progress.timeLeftMs() / 2));
  progress.signal.addEventListener('abort', abort);
  try {
    const { output } = await runInTab(
      { ...context, page, progress: { ...progress, signal: limit.signal, setStatus() {} } },
      { needs: 'read', run: async (tab) => ({ status: 'completed', output: await readStart(tab) }) },
    );
    return typeof output === 'string' ? output : unread('It is busy or still loading.');
  } catch (cause) {
    return unread(errorMessage(cause));
  } finally {
    clearTimeout(timer);
    progress.signal.removeEventListener('abort', abort);
  }
}

async function readStart(tab: TabContext): Promise<string> {
  const { text, rest } = showPageStart(tab, await takeSnapshot(tab), MAX_POP_UP_READING_SIZE);
  return `The new tab: ${pageHeading(tab)}${rest && ` Its start follows: ${rest}`}\n\n${text}`;
}
