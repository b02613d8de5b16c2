// What the hub shares with the user interfaces that ask for approval: the inspector, the chat and the extension.
import type { JsonObject } from '../util/json.js';

/** How many approval requests may wait for an answer at once. */
export const MAX_PENDING_CONSENTS = 100;
/** How long an approval prompt that has just appeared or moved ignores clicks. Longer than a double click. */
export const MIN_QUESTION_SHOWN_MS = 600;

/** A tool call that is waiting for the user's approval, in the serializable form that a user interface shows. */
export interface PendingApproval {
  id: string;
  caller: string;
  tool: string;
  description: string;
  origin: string;
  input: JsonObject;
  /** Approving also submits the tool's form, which its page leaves to the user. */
  submits?: boolean;
  /** The text of a dialog that the page opened during the call. Approving answers OK, and denying answers Cancel. */
  dialog?: string;
}
