import type { Outcome } from './tool.js';
import type { UrlPolicy } from './url-policy.js';

/** Per client, the canceled calls whose late results are still waited for and remembered. */
export const MAX_ABANDONED_CALLS = 100;

/**
 * @internal The state of one running call, passed from the hub down to the driver: its abort signal, deadline,
 * permissions and notes. It is a plain object, so a layer narrows it by copying: `{ ...progress, signal }`.
 */
export interface Progress {
  /** Aborts when the caller cancels the call, or when its time is up. */
  readonly signal: AbortSignal;
  /** The time until the deadline. The clock stops while a person is being asked. */
  timeLeftMs(): number;
  readonly permissions: CallPermissions;
  /** Sentences about what happened around the call, such as a dismissed dialog. The hub adds them to the outcome. */
  readonly notes: string[];
  /** Records how far the call has got, for the answer to a timeout or a cancellation. With no status it counts as sent. */
  setStatus(status: CallStatus | undefined): void;
  /** Receives what the handler returned after its call was canceled, since many handlers ignore their signal. */
  onLateOutcome?(outcome: Outcome): void;
}

/** @internal What the policy and the person allow one call to do. No page can grant these. */
export interface CallPermissions {
  /** It may submit a form that is marked as one for the person to submit. */
  maySubmitForm?: boolean;
  /** It may change the page through a driver, which then keeps the tab awake and watches its requests. */
  mayAct: boolean;
  /** Whether the call is of a tool that needs --page-access debug. */
  mayDebug?: boolean;
  /** Asks the person to answer a dialog that the call opened. Absent where nobody can be asked. */
  confirm?(dialog: Dialog): Promise<Answer>;
  /** Gives the text for a `prompt()` that the call opened, or nothing for Cancel. Only a call that runs steps has it. */
  answerPrompt?(): string | undefined;
  /** The sites and schemes that it may reach. */
  urls: UrlPolicy;
  /** The folders whose files an upload may read. */
  uploadFolders: readonly string[];
}

/**
 * @internal How far a call has got. With `waitsFor`, nothing of it has been sent yet. A `stage` says which of its steps
 * ran, in words that follow "The time limit was reached".
 */
export type CallStatus = { waitsFor: string } | { stage: string };

/** @internal A dialog that asks for OK or Cancel. */
export interface Dialog {
  text: string;
  /** Aborts once it has been answered in its window, or has gone with its page. */
  closed: AbortSignal;
}

/** @internal The person's answer to a question, or `unasked` where nobody could be asked. */
export type Answer = 'yes' | 'no' | 'unasked';

/** @internal The progress of a call that does not come from a hub: it has no deadline, and may not act or upload. */
export function progressFromSignal(signal: AbortSignal, maySubmitForm?: boolean): Progress {
  const permissions = { maySubmitForm, mayAct: false, urls: {}, uploadFolders: [] };
  return { signal, timeLeftMs: () => Infinity, permissions, notes: [], setStatus() {} };
}

/** @internal Runs a wait that comes before a call is sent. `waitsFor` follows the words "waited for". */
export async function whileQueued<Value>(
  progress: Progress,
  waitsFor: string,
  wait: () => Promise<Value>,
): Promise<Value> {
  progress.setStatus({ waitsFor });
  return wait().finally(() => progress.setStatus(undefined));
}
