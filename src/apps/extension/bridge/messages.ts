// What a document's bridge and the worker say on their port, besides the packets that the bridge only passes on.

export const DOCUMENT_PORT = 'document';

/** `stop` is for a document that is not allowed, or is in a tab that is not. */
export type MessageToBridge = string | { type: 'welcome' | 'stop' } | { type: 'agents'; areThere: boolean };

export type MessageFromBridge = string | { type: 'policy'; isBlocked: boolean } | { type: 'frozen' };
