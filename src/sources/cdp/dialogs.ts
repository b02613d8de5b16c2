import type { Protocol } from 'devtools-protocol';
import type { Session } from './cdp.js';

const MOST_SHOWN = 500;

/** A dialog stops everything in its tab until it is answered. Nothing is ever agreed to on the user's behalf. */
export class Dialogs {
  readonly #session: Session;
  #open: Protocol.Page.JavascriptDialogOpeningEvent | undefined;

  constructor(session: Session, onOpen: () => void) {
    this.#session = session;
    session.on('Page.javascriptDialogOpening', (dialog) => {
      this.#open = dialog;
      onOpen();
    });
    session.on('Page.javascriptDialogClosed', () => {
      this.#open = undefined;
    });
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  /** Dismisses the open dialog, and says so in words for the agent. */
  dismiss(): string | undefined {
    if (!this.#open) return undefined;
    const { type, message } = this.#open;
    this.#open = undefined;
    void this.#session.tell('Page.handleJavaScriptDialog', { accept: false });
    const text = JSON.stringify(message.length > MOST_SHOWN ? `${message.slice(0, MOST_SHOWN)}…` : message);
    if (type === 'alert') return `The page showed an alert: ${text}`;
    if (type === 'beforeunload') return 'The page asked whether to leave unsaved changes, and pagewire stayed on it.';
    return `The page asked ${text} in a ${type} dialog. pagewire answered Cancel, because only the person can agree.`;
  }
}
