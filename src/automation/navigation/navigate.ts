// Going to an address, back, forward or to the same page again, within the site rules.
import type { NavigationDestination } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { NavigationDriver, PageDriver } from '../../core/page-driver.js';
import type { Answer, Progress } from '../../core/progress.js';
import { allowsSite, urlNotAllowedError } from '../../core/url-policy.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { POLL_INTERVAL_MS } from '../polling.js';
import type { NavigationCheck } from './navigation-guard.js';

/** Whether a tab that has kept its document has moved to another history entry of it. */
type HasMoved = () => boolean | Promise<boolean>;

/** How long a script may keep the page busy before a navigation ends it. An endless one would keep the tab where it is. */
const RUNAWAY_SCRIPT_MS = 3000;
const RESEND_QUESTION = 'This page is the answer to a form. Send that form again, and repeat whatever it did?';

/** The message for a navigation that was stopped because its site is not allowed. */
export function siteRefusal(url: string, { permissions }: Progress): string {
  return `${urlNotAllowedError(url, permissions.urls).message} The tab stayed where it was.`;
}

/** Asks the person before a reload submits a form again. The browser asks that of a person, but not of a driver. */
export function createResendCheck({ lifecycle, progress: { permissions, signal } }: PageDriver): NavigationCheck {
  const ask = (): Promise<Answer> | undefined => permissions.confirm?.({ text: RESEND_QUESTION, closed: signal });
  let isFirst = true;
  return async ({ method }) => {
    const isResent = isFirst && method !== 'GET';
    isFirst = false;
    if (!isResent || (await (lifecycle ? lifecycle.withTimeoutsPaused(ask) : ask())) === 'yes') return undefined;
    return 'The page is the answer to a form, which a reload would send again, and the person has not agreed to that. Navigate to its address instead.';
  };
}

/** Navigates the tab and waits for its page, or throws. `awaitsApproval` says whether the request is paused for the person. */
export async function navigate(
  context: AutomationContext,
  navigation: NavigationDriver,
  to: NavigationDestination,
  awaitsApproval: () => boolean,
): Promise<void> {
  const { driver, progress } = context;
  const { signal } = progress;
  const before = driver.frame(driver.topFrameId);
  const hasKeptDocument = (): boolean => driver.frame(driver.topFrameId) === before;
  if (to instanceof URL) assertSiteAllowed(to.href, progress);
  // A server that has not answered would hold up the tab's next calls, and then replace the page under them.
  const stop = (): unknown => hasKeptDocument() && navigation.stopLoading();
  await navigation.endRunawayScript?.(RUNAWAY_SCRIPT_MS);
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  try {
    const hasMoved = await (to instanceof URL
      ? goToUrl(driver, navigation, to)
      : goThroughHistory(context, navigation, to));
    if (!hasMoved) return;
    await waitForArrival(driver, awaitsApproval);
    const timeout = driver.lifecycle?.takeNavigationTimeout();
    if (timeout) throw timeout;
    if (!hasKeptDocument() || (await hasMoved())) return;
  } finally {
    signal.removeEventListener('abort', stop);
  }
  throw new PagewireError(
    'unavailable',
    'The tab stayed where it was: its page asked to stay, or the server gave no page.',
  );
}

function assertSiteAllowed(url: string, progress: Progress): void {
  if (!allowsSite(progress.permissions.urls, url)) throw new PagewireError('denied', siteRefusal(url, progress));
}

/** Gives nothing if the tab has arrived, and there is no more to wait for. */
async function goToUrl(
  { lifecycle, topFrameId }: PageDriver,
  navigation: NavigationDriver,
  url: URL,
): Promise<HasMoved | undefined> {
  try {
    await navigation.goto(url);
    return undefined;
  } catch (error) {
    // It is the person who has not answered yet, and not the server.
    if (lifecycle?.isDialogOpen()) return () => false;
    // The browser reports a failure before it shows its error page, and takes no command in between.
    await lifecycle?.waitForLoad(topFrameId);
    throw error;
  }
}

async function goThroughHistory(
  context: AutomationContext,
  navigation: NavigationDriver,
  to: Exclude<NavigationDestination, URL>,
): Promise<HasMoved> {
  const { currentIndex, entries } = await context.waitForAnswer(navigation.history);
  const entry = entries[currentIndex + { back: -1, forward: 1, reload: 0 }[to]];
  // A tab begins with an empty page, which nobody means by going back.
  if (!entry || (to === 'back' && entry === entries[0] && entry.url === 'about:blank'))
    throw new PagewireError('invalid_input', `This tab has no page to go ${to} to.`);
  assertSiteAllowed(entry.url, context.progress);
  await context.waitForAnswer(() => (to === 'reload' ? navigation.reload() : navigation.goToHistoryEntry(entry)));
  return async () => to !== 'reload' && (await context.waitForAnswer(navigation.history)).currentIndex !== currentIndex;
}

/** Waits for the page to load. The time that a person takes to answer does not count against the server. */
async function waitForArrival(
  { lifecycle, topFrameId, progress }: PageDriver,
  awaitsApproval: () => boolean,
): Promise<void> {
  const awaitsPerson = (): boolean => (lifecycle?.isDialogOpen() || awaitsApproval()) && !progress.signal.aborted;
  do {
    while (awaitsPerson()) await sleep(POLL_INTERVAL_MS);
    await lifecycle?.waitForLoad(topFrameId);
  } while (awaitsPerson());
  await lifecycle?.refresh();
}
