// What a `collect` step gives.

/** The rows of one `collect` step. */
export const MAX_COLLECTED_ROWS = 10_000;
/** The characters in the rows of all `collect` steps of one call. */
export const MAX_COLLECTED_SIZE = 2_097_152;
/** The pages of one `collect` step. Each press of "Load more" counts as one. */
export const MAX_COLLECTED_PAGES = 200;
/** How long one `collect` step runs. Many MCP clients give up on a call after 60 s. */
export const MAX_COLLECT_MS = 50_000;
/** How long a list has to stay as it is before that counts as its end. */
export const MIN_LIST_QUIET_MS = 1000;
/** How long a `collect` step waits for one request for rows. */
export const MAX_LIST_REQUEST_MS = 10_000;

/** The rows of a `collect` step as a program gets them: plain texts, with no references and no Markdown. */
export interface CollectedRows {
  /** The step's number, from 1. */
  step: number;
  /** Absent for a list, and for a table without a header row. */
  header?: string[];
  /** All have the same number of cells. A row of a list that is no table has one. */
  rows: string[][];
  /** The step reached the end, and has no sign that rows or columns are missing. */
  isComplete: boolean;
  /** How it knows, or why it stopped and how to go on. */
  note: string;
}

/** @internal A cell with the notation of a reading, and without it where that differs. */
export interface CollectedCell {
  text: string;
  plain?: string;
}

/** @internal Why a `collect` step stopped. `detail` is a name, a message or how a request failed. */
export interface CollectEnding {
  reason:
    | 'last-row'
    | 'control-disabled'
    | 'control-gone'
    | 'row-limit'
    | 'size-limit'
    | 'page-limit'
    | 'time-limit'
    | 'page-too-large'
    | 'still-loading'
    | 'request-failed'
    | 'room-left'
    | 'other-control'
    | 'no-control'
    | 'no-new-rows'
    | 'earlier-page'
    | 'other-columns'
    | 'failure';
  detail?: string;
}

/** @internal All that a `collect` step has found. */
export interface CollectedList {
  isTable: boolean;
  header?: CollectedCell[];
  rows: CollectedCell[][];
  pages: number;
  ending: CollectEnding;
  /** The rows that the tab shows now are all among those collected. */
  hasShownPage: boolean;
  /** How many rows the list says it has. */
  declaredRows?: number;
  /** Columns that the table says it has, and did not draw. */
  missingColumns: number;
  /** Rows that were placeholders to the end. */
  unloadedRows: number;
  doubt?: 'gap' | 'changed';
  /** Pages that had the same rows as the page before, and are included. */
  repeatedPages: number;
  hasFooter: boolean;
  hasRival: boolean;
}
