// The sentences that say whether a `collect` step reached the end, how it knows, and how to go on.
import {
  type CollectEnding,
  type CollectedList,
  MAX_COLLECTED_PAGES,
  MAX_COLLECTED_ROWS,
  MAX_COLLECTED_SIZE,
  MIN_LIST_QUIET_MS,
} from '../../core/collected.js';
import { truncate } from '../../util/text.js';

const MAX_DETAIL_LENGTH = 1000;
const QUIET = `no more rows came in ${MIN_LIST_QUIET_MS / 1000} s`;

interface Wording {
  verdict: 'reached' | 'stopped' | 'unknown';
  cause(detail: string): string;
  /** The cause says how to go on, or there is no way. */
  isFinal?: true;
}

const ENDINGS: Record<CollectEnding['reason'], Wording> = {
  'last-row': { verdict: 'reached', cause: () => `the list scrolls no further, and ${QUIET}.` },
  'control-disabled': { verdict: 'reached', cause: () => `the control is disabled, and ${QUIET}.` },
  'control-gone': { verdict: 'reached', cause: () => `the control has gone, and ${QUIET}.` },
  'row-limit': { verdict: 'stopped', cause: () => `a step collects at most ${MAX_COLLECTED_ROWS} rows.` },
  'size-limit': { verdict: 'stopped', cause: () => `a call collects at most ${MAX_COLLECTED_SIZE} characters.` },
  'page-limit': { verdict: 'stopped', cause: () => `a step reads at most ${MAX_COLLECTED_PAGES} pages.` },
  'time-limit': { verdict: 'stopped', cause: () => 'its time ran out.' },
  'page-too-large': { verdict: 'stopped', cause: () => 'the page is over the limits of a reading.' },
  'still-loading': {
    verdict: 'stopped',
    cause: () => 'the list was still loading. Wait, and collect again.',
    isFinal: true,
  },
  'request-failed': {
    verdict: 'unknown',
    cause: (how) => `a request that may have been for more rows ${how}. Read the page, and collect again.`,
    isFinal: true,
  },
  'room-left': { verdict: 'unknown', cause: () => 'the list has room for more rows, and scrolling drew none there.' },
  'other-control': {
    verdict: 'unknown',
    cause: (name) =>
      `the page has a control ${JSON.stringify(name)}. If that leads to more rows, collect again with it as the value.`,
    isFinal: true,
  },
  'no-control': {
    verdict: 'unknown',
    cause: () => 'nothing has the name in the value. Either this is the only page, or the control has another name.',
    isFinal: true,
  },
  'no-new-rows': {
    verdict: 'unknown',
    cause: () => 'the control is still there, but pressing it brought no new rows. See whether the page says more.',
    isFinal: true,
  },
  'earlier-page': {
    verdict: 'unknown',
    cause: () => 'the control led back to rows that were collected already, as it does in a list that wraps around.',
    isFinal: true,
  },
  'other-columns': { verdict: 'stopped', cause: () => 'the next page has other columns.' },
  failure: { verdict: 'stopped', cause: (message) => `it was broken off. ${message}` },
};
const VERDICTS = {
  reached: 'It reached the end',
  stopped: 'It did not reach the end',
  unknown: 'It may not have reached the end',
};

/** Words a `collect` step's result. `hasControl` says that the step had a value. */
export function summarizeCollected(list: CollectedList, hasControl: boolean): { note: string; isComplete: boolean } {
  const { rows, pages, ending, declaredRows = 0, missingColumns, unloadedRows, doubt, repeatedPages } = list;
  const { verdict, cause, isFinal } = ENDINGS[ending.reason];
  const lacksRows = declaredRows > rows.length;
  const doubts = [
    lacksRows && `The list says that it has ${declaredRows} rows.`,
    unloadedRows && `${count(unloadedRows, 'row')} stayed empty or did not load.`,
    missingColumns &&
      `The table says that it has ${count(missingColumns, 'more column')}, which it hides or did not draw.`,
    doubt === 'gap' && 'The list did not draw some stretch, so rows may be missing there.',
    doubt === 'changed' && 'Rows changed while they were read, so some may be missing or doubled.',
  ].filter(Boolean);
  const lead =
    verdict === 'reached' && lacksRows
      ? `${VERDICTS.unknown}: the other rows may be on ${hasControl ? 'earlier pages' : 'other pages, whose control a value can name'}.`
      : `${VERDICTS[verdict]}: ${cause(truncate(ending.detail ?? '', MAX_DETAIL_LENGTH))}`;
  const sentences = [
    `Collected ${count(rows.length, 'row')}${pages > 1 ? ` from ${pages} pages` : ''}.`,
    !rows.length && 'The list is empty, or the target holds none.',
    lead,
    ...doubts,
    verdict === 'reached' && declaredRows > 0 && declaredRows === rows.length && 'That is as many as it says it has.',
    verdict !== 'reached' && !isFinal && howToGoOn(list, hasControl),
    repeatedPages && `${count(repeatedPages, 'page')} had the same rows as the one before, and those are included.`,
    list.hasFooter && "The table's footer is left out.",
    list.hasRival && 'The target has several lists, and this is the largest.',
  ];
  return { note: sentences.filter(Boolean).join(' '), isComplete: verdict === 'reached' && !doubts.length };
}

function howToGoOn({ hasShownPage }: CollectedList, hasControl: boolean): string {
  if (!hasControl) return 'For the rest, filter or sort the list and collect again, or scroll on from here and read.';
  return hasShownPage
    ? 'To go on, click the control and collect again.'
    : 'To go on, collect again. That begins with the rows that the page shows, of which some may be here already.';
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
