import type { Answer, CallPermissions } from '../../core/progress.js';
import type { FilteredCdpEvents } from '../../protocol/cdp-events.js';
import { truncate } from '../../util/text.js';
import type { CdpSession } from './connection.js';

/** An `alert`, `confirm`, `prompt` or `beforeunload` dialog, as CDP announces it. */
export type OpenDialog = FilteredCdpEvents['Page.javascriptDialogOpening'];

const MAX_MESSAGE_LENGTH = 500;
const LEAVE_QUESTION = 'Leave this page? Changes that are not saved are lost.';
const ANSWER_NOTES: Record<Answer, string> = {
  yes: 'It was answered OK, as the user allowed.',
  no: 'The person answered Cancel. Do not try it another way.',
  unasked: 'pagewire answered Cancel, because only the person can agree, and nobody could be asked.',
};
const PROMPT_ANSWERED = 'It got the "answer" of the step.';
const PROMPT_CANCELED =
  'pagewire answered Cancel. A step of webmcp_act can give the text in its "answer", for the first prompt that it opens in its own frame.';

/**
 * Tracks and answers the dialog of one tab, which blocks the tab until then. It confirms nothing without the user's
 * approval, and answers a prompt only with the text that a step has for it.
 */
export class DialogManager {
  readonly #session: CdpSession;
  #open: { dialog: OpenDialog; closed: AbortController; isAsked?: boolean; wasAccepted?: boolean } | undefined;

  constructor(session: CdpSession, onOpen: (dialog: OpenDialog) => void) {
    this.#session = session;
    const close = (wasAccepted: boolean): void => {
      const open = this.#open;
      this.#open = undefined;
      if (open) Object.assign(open, { wasAccepted }).closed.abort();
    };
    session.on('Page.javascriptDialogOpening', (dialog) => {
      this.#open = { dialog, closed: new AbortController() };
      onOpen(dialog);
    });
    session.on('Page.javascriptDialogClosed', ({ result }) => close(result));
    session.onEnd(() => close(false));
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** Whether the open dialog has been put to the person. */
  get isAsked(): boolean {
    return Boolean(this.#open?.isAsked);
  }

  /** Answers the open dialog, as the person says or else with Cancel. `addNote` gets the note, before the page goes on. */
  async answer(addNote: (note: string) => void, permissions?: CallPermissions): Promise<void> {
    const open = this.#open;
    if (!open) return;
    const { type, message } = open.dialog;
    if (type === 'prompt') return this.#answerPrompt(open.dialog, addNote, permissions?.answerPrompt?.());
    const { signal: closed } = open.closed;
    const text = type === 'beforeunload' ? LEAVE_QUESTION : truncate(message, MAX_MESSAGE_LENGTH);
    open.isAsked = permissions?.confirm && (type === 'confirm' || type === 'beforeunload');
    const answer = (open.isAsked && (await permissions?.confirm?.({ text, closed }))) || 'unasked';
    if (closed.aborted)
      return addNote(
        `${describeDialog(open.dialog)} It was closed with ${open.wasAccepted ? 'OK' : 'Cancel'} in its window.`,
      );
    this.#open = undefined;
    void this.#session.sendMayFail('Page.handleJavaScriptDialog', { accept: answer === 'yes' });
    addNote(describeAnsweredDialog(open.dialog, answer, Boolean(open.isAsked)));
  }

  #answerPrompt(dialog: OpenDialog, addNote: (note: string) => void, promptText: string | undefined): void {
    const accept = promptText !== undefined;
    this.#open = undefined;
    void this.#session.sendMayFail('Page.handleJavaScriptDialog', { accept, promptText });
    addNote(`${describeDialog(dialog)} ${accept ? PROMPT_ANSWERED : PROMPT_CANCELED}`);
  }
}

/** A sentence for the agent on what a dialog says or asks. */
export function describeDialog({ type, message }: OpenDialog): string {
  const text = JSON.stringify(truncate(message, MAX_MESSAGE_LENGTH));
  if (type === 'alert') return `The page showed an alert: ${text}`;
  return type === 'beforeunload'
    ? 'The page asked whether to leave unsaved changes.'
    : `The page asked ${text} in a ${type} dialog.`;
}

function describeAnsweredDialog(dialog: OpenDialog, answer: Answer, couldBeAccepted: boolean): string {
  if (dialog.type === 'alert') return describeDialog(dialog);
  if (dialog.type === 'beforeunload' && answer === 'unasked')
    return 'The page asked whether to leave unsaved changes, and pagewire stayed on it. Save them, or open the address in a new tab. The user can allow leaving with --accept-dialogs.';
  const fix = couldBeAccepted && answer === 'unasked' ? ' The user can allow OK with --accept-dialogs.' : '';
  return `${describeDialog(dialog)} ${ANSWER_NOTES[answer]}${fix}`;
}
