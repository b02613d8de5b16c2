// The part of the injected script that records the messages which a page shows for a while.

/** The length of one alert, toast or status message in an answer, in characters. */
export const MAX_PAGE_MESSAGE_LENGTH = 300;

/** A message that a document has shown. One with the id of an earlier one replaces it, and no text withdraws it. */
export interface PageMessage {
  id: number;
  text: string;
}

/** The methods of the injected script that observe a document while steps run. */
export interface LiveRegionScript {
  /**
   * Reports each message that appears as `key` and its JSON, to the global function named `binding`. With
   * `includesPresent`, so are those that the document shows already.
   */
  watchMessages(binding: string, key: string, includesPresent: boolean): void;
  /** The ids of the reported messages that are still shown. */
  shownMessageIds(): number[];
  stopWatchingMessages(): void;
  /** Whether the document has no script, event handler, frame or refresh, and so can't change by itself. */
  isStatic(): boolean;
}
