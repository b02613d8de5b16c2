import type { Destination } from '../../../core/access.js';
import { notAmongSites, PagewireError } from '../../../core/errors.js';
import { clip } from '../../../core/text.js';
import type { Objection } from './fence.js';
import type { View } from './view.js';

const RESEND = 'This page is the answer to a form. Send that form again, and repeat whatever it did?';

export function siteObjection(url: string): string {
  return `${notAmongSites(clip(url.replace(/[?#].*/s, ''), 200)).message} The tab stayed where it was.`;
}

/** The browser would ask a person before it sends a form again, and does not ask pagewire. */
export function resendObjection({ reach: { leave, signal } }: View): Objection {
  let isFirst = true;
  return async ({ method }) => {
    const isResent = isFirst && method !== 'GET';
    isFirst = false;
    if (!isResent || (await leave.confirm?.({ text: RESEND, closed: signal })) === 'yes') return undefined;
    return 'The page is the answer to a form, which a reload would send again, and the person has not agreed to that. Navigate to its address instead.';
  };
}

export async function navigate(view: View, to: Destination): Promise<void> {
  const { tab, reach } = view;
  if (to instanceof URL) return tab.navigate(to);
  const { id, session, frames, loading } = tab;
  const history = (): Promise<{ currentIndex: number; entries: { id: number; url: string }[] }> =>
    view.answerTo(() => session.send('Page.getNavigationHistory'));
  const { currentIndex, entries } = await history();
  const entry = entries[currentIndex + { back: -1, forward: 1, reload: 0 }[to]];
  // A tab begins empty, which nobody means by going back.
  if (!entry || (to === 'back' && entry === entries[0] && entry.url === 'about:blank'))
    throw new PagewireError('invalid_input', `This tab has no page to go ${to} to.`);
  if (reach.allows?.(entry.url) === false) throw new PagewireError('denied', siteObjection(entry.url));

  const left = frames.get(id);
  loading.expect(id, 'requested');
  await view.answerTo(() =>
    to === 'reload'
      ? session.send('Page.reload', { ignoreCache: true })
      : session.send('Page.navigateToHistoryEntry', { entryId: entry.id }),
  );
  await loading.finished(id, reach.signal);
  await frames.refresh();
  if (frames.get(id) !== left || (to !== 'reload' && (await history()).currentIndex !== currentIndex)) return;
  throw new PagewireError(
    'unavailable',
    'The tab stayed where it was: its page asked to stay, or the server gave no page.',
  );
}
