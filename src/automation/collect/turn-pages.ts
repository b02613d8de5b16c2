// Presses a list's control again and again, and reads the rows that each press brings.
import type { ListView } from '../../core/collect-script.js';
import {
  type CollectEnding,
  MAX_COLLECTED_PAGES,
  MAX_LIST_REQUEST_MS,
  MIN_LIST_QUIET_MS,
} from '../../core/collected.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import type { Collection } from './collection.js';
import type { ListReader } from './list-reader.js';
import type { PageControl } from './page-control.js';
import { textOfRow } from './row-sequence.js';
import { scrollThrough } from './scroll-through.js';

/** After this many pages in a row with the same rows, the control is taken to lead to the last page again and again. */
const MAX_REPEATED_PAGES = 3;

/** What a press has done: added rows to the list, replaced them, drawn the same again, or nothing. */
type Change = 'longer' | 'other' | 'redrawn' | 'none';

/** Adds the rows of the page that is shown and of those that follow it. Returns why it stopped. */
export async function turnPages(
  list: ListReader,
  collection: Collection,
  control: PageControl,
  first: ListView,
): Promise<CollectEnding> {
  const { requests } = list;
  const seenPages = new Set([textOfView(first)]);
  /** How many of the latest pages have the rows of the page before them. They count once another page or the end comes. */
  let repeats = 0;
  const confirmRepeats = (): void => {
    collection.repeatedPages += repeats;
    repeats = 0;
  };
  try {
    for (let view = first; ; ) {
      let ending = await scrollThrough(list, collection, { view, isOnePage: true });
      collection.hasShownPage = ending.reason === 'last-row';
      // The control may show only after scrolling, or be disabled only until the page is ready.
      if (collection.hasShownPage && (await control.state()) !== 'enabled') {
        ending = await scrollThrough(list, collection);
        const state = await control.state();
        if (ending.reason === 'last-row' && state !== 'enabled') {
          confirmRepeats();
          if (!control.wasFound) return { reason: 'no-control' };
          return { reason: state === 'disabled' ? 'control-disabled' : 'control-gone' };
        }
      }
      if (ending.reason !== 'last-row') return ending;
      if (!collection.page.length || repeats >= MAX_REPEATED_PAGES) return { reason: 'no-new-rows' };
      if (collection.pageCount >= MAX_COLLECTED_PAGES) return { reason: 'page-limit' };
      if (list.isLate) return { reason: 'time-limit' };

      const before = collection.view ?? view;
      const drawing = list.drawingOf(before);
      const pressedAt = performance.now();
      requests.forget();
      requests.expect();
      await control.press(list.deadline);
      collection.hasShownPage = false;
      requests.expect();
      const next = await waitForChange(list, (now) => changeOf(list, collection, before, drawing, now), before);
      if (list.isLate) return { reason: 'time-limit' };
      if (!next) return { reason: 'failure', detail: list.lossMessage };
      const { change } = next;
      ({ view } = next);
      const isNew = view.rows.length > 0 && (change === 'longer' || change === 'other');
      if (!isNew && requests.failure) return { reason: 'request-failed', detail: requests.failure };
      if (view.isLoading || (!isNew && requests.isPending())) return { reason: 'still-loading' };
      if (change === 'none') {
        // "Load more" goes when the server has answered that there is no more.
        const hasEnded = requests.endedAt > pressedAt && (await control.state()) === 'absent';
        return { reason: hasEnded ? 'control-gone' : 'no-new-rows' };
      }
      if (view.rows.length && !collection.hasColumnsOf(view)) return { reason: 'other-columns' };
      if (change !== 'longer') {
        view = await readFromStart(list, view);
        if (change === 'other' && seenPages.has(textOfView(view))) return { reason: 'earlier-page' };
        seenPages.add(textOfView(view));
        collection.startPage();
      }
      if (change === 'redrawn') repeats++;
      else confirmRepeats();
      collection.pageCount++;
    }
  } finally {
    collection.dropPages(repeats);
  }
}

/** The list from its first row and column on. */
export async function readFromStart(list: ListReader, view: ListView): Promise<ListView> {
  const hasMoved = [await list.scroll('start'), view.columns && (await list.scroll('first-columns'))].some(Boolean);
  // A virtual list goes on showing the rows of the old position until it has drawn the new one.
  for (let [now, since] = [view, performance.now()]; hasMoved; await list.pause()) {
    now = (await list.read()) ?? now;
    if (!now.hasRoomAbove || list.isLate || performance.now() - since >= MIN_LIST_QUIET_MS) return now;
  }
  return view;
}

/** Waits until a press has had its effect. A full page of new rows is taken at once, and anything less when it stays. */
async function waitForChange(
  list: ListReader,
  changeIn: (view: ListView) => Change,
  before: ListView,
): Promise<{ view: ListView; change: Change } | undefined> {
  const began = performance.now();
  const known = new Set(before.rows.map(textOfRow));
  for (let [last, changedAt] = [textOfView(before), began]; ; await list.pause()) {
    const view = await list.read();
    if (!view) return undefined;
    const [text, change] = [textOfView(view), changeIn(view)];
    const isStable = text === last;
    if (!isStable) [last, changedAt] = [text, performance.now()];
    const fresh = view.rows.filter((row) => !known.has(textOfRow(row))).length;
    const added = view.rows.length - before.rows.length;
    // One more row may be a message that the others are on their way.
    const isClear =
      change === 'longer' ? added !== 1 : change === 'other' && added >= 0 && 2 * fresh > view.rows.length;
    const quietMs =
      view.rows.length > 1 && (change === 'other' || change === 'longer') ? MIN_LIST_QUIET_MS : MAX_TARGET_WAIT_MS;
    const now = list.readAt;
    const isQuiet = now - Math.max(changedAt, list.requests.endedAt) >= quietMs;
    if ((isStable && isClear) || isQuiet || view.isLoading || list.isLate || now - began >= MAX_LIST_REQUEST_MS)
      return { view, change };
  }
}

function changeOf(
  list: ListReader,
  { page }: Collection,
  before: ListView,
  drawing: readonly unknown[],
  view: ListView,
): Change {
  const [old, now] = [before.rows.map(textOfRow), view.rows.map(textOfRow)];
  const isVirtual = page.length > old.length;
  const isKnown = isVirtual ? now.length > 0 && now.every((text) => page.hasText(text)) : `${now}` === `${old}`;
  const holdsOldAt = (offset: number): boolean =>
    2 * old.filter((text, at) => now[offset + at] === text).length > old.length;
  const isLonger = isVirtual
    ? view.extent > before.extent && page.hasText(now[0] ?? '')
    : now.length > old.length && (holdsOldAt(0) || holdsOldAt(now.length - old.length));
  if (isLonger) return 'longer';
  if (!isKnown) return 'other';
  return isVirtual || list.drawingOf(view).every((part, at) => part === drawing[at]) ? 'none' : 'redrawn';
}

function textOfView({ rows }: ListView): string {
  return rows.map(textOfRow).join('\n');
}
