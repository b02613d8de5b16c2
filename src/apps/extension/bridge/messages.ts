// The messages between a document's content script (the bridge) and the service worker. A string is a packet that the
// bridge only forwards.

/** The name of the `chrome.runtime` port that a document's content script opens to the service worker. */
export const DOCUMENT_PORT = 'document';

/**
 * A message from the service worker to a content script. `stop` means that the document's site, or its tab's, is not
 * allowed.
 */
export type MessageToBridge = string | { type: 'welcome' | 'stop' } | { type: 'agents'; areThere: boolean };

/** A message from a content script to the service worker. */
export type MessageFromBridge = string | { type: 'policy'; isBlocked: boolean } | { type: 'frozen' };
