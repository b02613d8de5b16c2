// Scrolls a list to its last row, and reads each stretch on the way.
import type { ListView } from '../../core/collect-script.js';
import { type CollectEnding, MAX_LIST_REQUEST_MS, MIN_LIST_QUIET_MS } from '../../core/collected.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import type { Collection } from './collection.js';
import type { ListReader } from './list-reader.js';

/**
 * How far down the window the last known row is put, as a share of its height. A sticky header may hide the top, and a
 * list draws nothing under it. The later ones are for a list that has left rows out.
 */
const OVERLAPS = [0.25, 0.5, 0.75, 0.95];
/** The same for the bottom of that row, if no row has followed it. It may be taller than the window. */
const LEAST_OVERLAP = 0.1;
/** How long a list that debounces its scroll events is given before it is scrolled again. */
const REDRAW_MS = 250;
const IDLE_POLL_MS = 100;
const NOTHING_TRIED = { overlaps: 0, least: false, end: false, sign: false };

/** How `scrollThrough` begins and ends. */
export interface ScrollOptions {
  /** The view at the current position, if it has been read. */
  view?: ListView;
  /** It stops at once where the drawn rows fill the list, and does not wait for more to load. */
  isOnePage?: boolean;
}

/** Adds the rows from the current position on. Returns `last-row` at the end, or else why it stopped. */
export async function scrollThrough(
  list: ListReader,
  collection: Collection,
  { view: given, isOnePage }: ScrollOptions = {},
): Promise<CollectEnding> {
  const { requests } = list;
  const { page } = collection;
  let [movedAt, hasMoved] = [performance.now(), false];
  /** What has been tried since the last new row. */
  let tried = { ...NOTHING_TRIED };
  /** The view that still holds, since a scroll did not move the list. Reading a large page takes long. */
  let kept: ListView | undefined;
  const scroll = async (to: number | 'end', view: ListView): Promise<void> => {
    if (await list.scroll(typeof to === 'number' ? Math.round(to) : to))
      [movedAt, hasMoved] = [performance.now(), true];
    else kept = view;
  };

  for (let view = given ?? (await list.read()); view; view = kept ?? (await list.read())) {
    kept = undefined;
    const { length: before } = page;
    const isJoined = collection.add(view);
    const { last } = page;
    const hasGrown = page.length > before;
    if (hasGrown) {
      requests.forget();
      [movedAt, tried] = [performance.now(), { ...NOTHING_TRIED }];
      await addHiddenColumns(list, collection, view);
    }
    if (view.isTruncated) return { reason: 'page-too-large' };
    const limit = hasGrown && collection.findLimit();
    if (limit) return limit;
    const isFilled = last && view.roomBelow < 0.9 * (last.bottom - last.top);
    if (isOnePage && isJoined && isFilled && !view.isLoading) return { reason: 'last-row' };
    if (list.isLate) return { reason: 'time-limit' };

    const idleMs = list.readAt - Math.max(movedAt, requests.endedAt);
    const hasRoom = view.roomBelow > view.height;
    const isPastGap = last && !isJoined && view.rows.some(({ top }) => top >= last.bottom);
    const overlap = OVERLAPS[tried.overlaps];
    if (last && overlap && (!tried.overlaps || isPastGap)) {
      await scroll(last.top - overlap * view.height, view);
      if (tried.overlaps++) await list.pause(REDRAW_MS);
    } else if (last && !isPastGap && !tried.least && (!hasRoom || idleMs > REDRAW_MS)) {
      tried.least = true;
      await scroll(last.bottom - LEAST_OVERLAP * view.height, view);
    } else if (!isPastGap && !hasRoom && !tried.end) {
      tried.end = true;
      await scroll('end', view);
    } else {
      const quietMs = hasRoom || !last ? MAX_TARGET_WAIT_MS : MIN_LIST_QUIET_MS;
      if (idleMs < quietMs && (hasMoved || hasRoom || !isOnePage || !last)) await list.pause(IDLE_POLL_MS);
      else if (page.skipGap(view.rows)) tried = { ...NOTHING_TRIED };
      else if (requests.failure) return { reason: 'request-failed', detail: requests.failure };
      else if (view.isLoading || requests.isPending()) return { reason: 'still-loading' };
      else if (!isOnePage && !tried.sign) {
        // The end counts only in a view that is read after the spinner has gone.
        tried.sign = !(await list.showsLoadingSign());
        if (!tried.sign && idleMs >= MAX_LIST_REQUEST_MS) return { reason: 'still-loading' };
        await list.pause();
      } else return { reason: hasRoom ? 'room-left' : 'last-row' };
    }
  }
  return list.isLate ? { reason: 'time-limit' } : { reason: 'failure', detail: list.lossMessage };
}

/** Scrolls a table sideways if it draws only some columns. The parts of a row are joined by its index. */
async function addHiddenColumns(list: ListReader, collection: Collection, view: ListView): Promise<void> {
  const { declared = 0, drawn = [] } = view.columns ?? {};
  const seen = new Set(drawn);
  if (seen.size >= declared) return;
  if (view.rows[0]?.index !== undefined) {
    while (seen.size < declared && !list.isLate && (await list.scroll('next-columns'))) {
      const part = await list.read();
      if (!part) break;
      collection.add(part);
      for (const column of part.columns?.drawn ?? []) seen.add(column);
    }
    await list.scroll('first-columns');
  }
  collection.missingColumns = Math.max(collection.missingColumns, declared - seen.size);
}
