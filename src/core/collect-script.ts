// The part of the injected script that reads the rows of a list for a `collect` step.

/** A cell that has text. A row of a list that is no table has one, in column 0. */
export interface DrawnCell {
  column: number;
  /** With the notation of a reading for struck and raised text, and for merged cells. */
  text: string;
  /** Without that notation, where that differs. */
  plain?: string;
}

/** A row that the page has drawn. Its box is measured in the content of its scroller, so scrolling does not change it. */
export interface DrawnRow {
  /** Empty for a placeholder, whose content has not loaded. */
  cells: DrawnCell[];
  /** Its number by ARIA. Either all rows of a view have one, or none has. */
  index?: number;
  top: number;
  bottom: number;
  left: number;
}

/** What a list or a table has drawn at one moment. */
export interface ListView {
  isTable: boolean;
  header: DrawnCell[];
  rows: DrawnRow[];
  /** Says where in the target the rows are, so that later views are of the same list, however few rows it has. */
  place: string;
  /** Changes when the page replaces the rows' elements. */
  firstRowId?: number;
  /** How many rows it says it has, without the header. */
  declaredRows?: number;
  /** How many columns it says it has, and which of them are drawn. */
  columns?: { declared: number; drawn: number[] };
  /** The height of the scroller's window, and of its content. */
  height: number;
  extent: number;
  /** It is marked as busy, or a placeholder is in view. */
  isLoading: boolean;
  /** The height of the empty stretch below the drawn rows, which a virtual list keeps for the others. */
  roomBelow: number;
  /** The part of the list that is in view begins with an empty stretch. */
  hasRoomAbove: boolean;
  /** Rows that are left out because they are a table's footer. */
  footerRows: number;
  /** The target has another list of a similar size, which is left out. */
  hasRival: boolean;
  /** The document is over the limits of a reading. */
  isTruncated: boolean;
}

/** A place in the scroller's content, one of its ends, the next columns, or where it was before the step. */
export type ListScroll = number | 'start' | 'end' | 'first-columns' | 'next-columns' | 'back';

/** The injected script's methods for `collect` and `optional` steps. */
export interface CollectScript {
  /** The id of the list that an element is a row of, or is in a row of. Nothing for a part that may hold a list. */
  findListAround(id: number): number | undefined;
  /** The rows of the largest list or table in a part of the page. Nothing once the part has gone. */
  readList(id: number, place?: string): ListView | undefined;
  /** Scrolls the list that was read last. Returns whether it moved. */
  scrollList(to: ListScroll): boolean;
  /** Whether a spinner or the like is shown right below the list that was read last. */
  showsLoadingSign(): boolean;
  /** A CSS selector for the element's place, by which it is found in the next document. Nothing in a shadow root. */
  selectorOf(id: number): string | undefined;
  /** `text` is an element that shows no sign of taking clicks. `absent` is one that is removed or not displayed. */
  controlState(id: number): 'enabled' | 'disabled' | 'text' | 'absent';
  /** The name of an enabled control that looks as if it leads to more rows, such as "Next". */
  findPagingControl(): string | undefined;
}
