import type { Protocol } from 'devtools-protocol';
import type { NavigationDestination } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { Answer, Progress } from '../../core/progress.js';
import { allowsSite, urlNotAllowedError } from '../../core/url-policy.js';
import { endRunawayScript } from '../../drivers/cdp/page-driver/runaway-scripts.js';
import { logIgnored } from '../../util/ignore.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { POLL_INTERVAL_MS } from '../polling.js';
import type { NavigationCheck } from './navigation-guard.js';

/** Whether a tab that has kept its document is somewhere else in it. */
type HasMoved = () => boolean | Promise<boolean>;

/** A script that never ends would keep its tab from going anywhere. */
const RUNAWAY_MS = 3000;
const RESEND_QUESTION = 'This page is the answer to a form. Send that form again, and repeat whatever it did?';

export function siteRefusal(url: string, { permissions }: Progress): string {
  return `${urlNotAllowedError(url, permissions.urls).message} The tab stayed where it was.`;
}

/** The browser would ask a person before it sends a form again, and does not ask pagewire. */
export function createResendCheck({ tab, progress: { permissions, signal } }: AutomationContext): NavigationCheck {
  const ask = (): Promise<Answer> | undefined => permissions.confirm?.({ text: RESEND_QUESTION, closed: signal });
  let isFirst = true;
  return async ({ method }) => {
    const isResent = isFirst && method !== 'GET';
    isFirst = false;
    if (!isResent || (await tab.navigations.withTimeoutsPaused(ask)) === 'yes') return undefined;
    return 'The page is the answer to a form, which a reload would send again, and the person has not agreed to that. Navigate to its address instead.';
  };
}

/** `isHeld` says whether its request waits for a person's yes. */
export async function navigate(
  context: AutomationContext,
  to: NavigationDestination,
  isHeld: () => boolean,
): Promise<void> {
  const { id, session, frames } = context.tab;
  const { signal } = context.progress;
  const left = frames.get(id);
  if (to instanceof URL && !allowsSite(context.progress.permissions.urls, to.href))
    throw new PagewireError('denied', siteRefusal(to.href, context.progress));
  // A server that has not answered would hold up the tab's next calls, and then take the page away under them.
  const stop = (): unknown => frames.get(id) === left && session.sendMayFail('Page.stopLoading');
  if (context.tab.isOwned) await endRunawayScript(context.tab, RUNAWAY_MS);
  signal.throwIfAborted();
  signal.addEventListener('abort', stop);
  try {
    const hasMoved = to instanceof URL ? await goTo(context, to) : await goThroughHistory(context, to);
    if (!hasMoved) return;
    await waitForArrival(context, isHeld);
    context.tab.navigations.throwIfTimedOut();
    if (frames.get(id) !== left || (await hasMoved())) return;
  } finally {
    signal.removeEventListener('abort', stop);
  }
  throw new PagewireError(
    'unavailable',
    'The tab stayed where it was: its page asked to stay, or the server gave no page.',
  );
}

/** Gives nothing once the tab has arrived. */
async function goTo({ tab, progress }: AutomationContext, url: URL): Promise<HasMoved | undefined> {
  try {
    await tab.navigate(url);
    return undefined;
  } catch (error) {
    // It is the person who has not answered yet, and not the server.
    if (tab.isBlocked()) return () => false;
    // The browser tells of a failure before it shows its error page, and takes no command in between.
    await tab.loading.waitForLoad(tab.id, progress.signal);
    throw error;
  }
}

async function goThroughHistory(
  context: AutomationContext,
  to: Exclude<NavigationDestination, URL>,
): Promise<HasMoved> {
  const { id, session, loading } = context.tab;
  const { currentIndex, entries } = await readHistory(context);
  const entry = entries[currentIndex + { back: -1, forward: 1, reload: 0 }[to]];
  // A tab begins empty, which nobody means by going back.
  if (!entry || (to === 'back' && entry === entries[0] && entry.url === 'about:blank'))
    throw new PagewireError('invalid_input', `This tab has no page to go ${to} to.`);
  if (!allowsSite(context.progress.permissions.urls, entry.url))
    throw new PagewireError('denied', siteRefusal(entry.url, context.progress));

  loading.expectNavigation(id, 'requested');
  await context.waitForAnswer(() =>
    to === 'reload'
      ? session.send('Page.reload', { ignoreCache: true })
      : session.send('Page.navigateToHistoryEntry', { entryId: entry.id }),
  );
  return async () => to !== 'reload' && (await readHistory(context)).currentIndex !== currentIndex;
}

/** The time that a person takes to answer is not the server's. */
async function waitForArrival({ tab, progress: { signal } }: AutomationContext, isHeld: () => boolean): Promise<void> {
  const awaitsPerson = (): boolean => (tab.isBlocked() || isHeld()) && !signal.aborted;
  do {
    while (awaitsPerson()) await sleep(POLL_INTERVAL_MS);
    await tab.loading.waitForLoad(tab.id, signal);
  } while (awaitsPerson());
  await tab.frames.refresh();
}

/** The browser refuses to say for the moment in which a new document takes the tab over. */
export async function readHistory(context: AutomationContext): Promise<Protocol.Page.GetNavigationHistoryResponse> {
  const { id, session, loading } = context.tab;
  const ask = (): Promise<Protocol.Page.GetNavigationHistoryResponse> => session.send('Page.getNavigationHistory');
  return context.waitForAnswer(() =>
    ask().catch((error) => {
      logIgnored(error);
      return loading.waitForLoad(id, context.progress.signal).then(ask);
    }),
  );
}
