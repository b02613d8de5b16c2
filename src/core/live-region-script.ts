// The part of the injected script that observes a document while steps run, above all the messages that it shows.

/** The length of one alert, toast or status message in an answer, in characters. */
export const MAX_PAGE_MESSAGE_LENGTH = 300;

/** A message that a document has shown. One with the id of an earlier one replaces it, and no text withdraws it. */
export interface PageMessage {
  id: number;
  text: string;
}

/** Where the injected script sends a text: to the global function named `binding`, with `key` in front. */
export interface BindingAddress {
  binding: string;
  key: string;
}

/** The methods of the injected script that observe a document while steps run. */
export interface LiveRegionScript {
  /** Sends on the `detail` of each event whose type is the address's key, until one comes that has none. */
  forwardEvents(address: BindingAddress): void;
  /** Sends each `PageMessage` that appears. With `includesPresent`, so are those that the document shows already. */
  watchMessages(address: BindingAddress, includesPresent: boolean): void;
  /** The ids of the reported messages that are still shown. */
  shownMessageIds(): number[];
  stopWatchingMessages(): void;
  /** Whether the document has no script, event handler, frame or refresh, and so can't change by itself. */
  isStatic(): boolean;
}
