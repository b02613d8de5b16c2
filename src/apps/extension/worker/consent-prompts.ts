import type { PendingApproval } from '../../../core/approval.js';
import { ignore, logIgnored } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';

const WINDOW = { url: 'consent.html', type: 'popup', width: 480, height: 460 } as const;

/** The calls that are waiting for the user's approval, and the extension's window that asks for it. */
export class ConsentPrompts {
  readonly #open = new Map<string, { request: PendingApproval; answer(allow: boolean): void }>();
  readonly #changes = createListeners();
  #windowId: number | undefined;
  #queue: Promise<void> = Promise.resolve();

  readonly onChange = this.#changes.add;

  constructor() {
    chrome.windows.onRemoved.addListener((windowId) => {
      if (windowId !== this.#windowId) return;
      this.#windowId = undefined;
      this.#refuseAll();
    });
  }

  waiting(): PendingApproval[] {
    return [...this.#open.values()].map(({ request }) => request);
  }

  ask(request: PendingApproval, answer: (allow: boolean) => void): void {
    this.#open.set(request.id, { request, answer });
    // The user may have moved the window behind others.
    if (this.#windowId) chrome.windows.update(this.#windowId, { drawAttention: true }).catch(ignore());
    this.#changed();
  }

  answer(id: string, allow: boolean): void {
    this.#open.get(id)?.answer(allow);
    this.withdraw(id);
  }

  withdraw(id: string): void {
    if (this.#open.delete(id)) this.#changed();
  }

  #refuseAll(): void {
    for (const id of [...this.#open.keys()]) this.answer(id, false);
  }

  #changed(): void {
    this.#changes.emit();
    this.#queue = this.#queue
      .then(() => this.#showOrHide())
      .catch((error) => {
        logIgnored(error);
        this.#refuseAll();
      });
  }

  async #showOrHide(): Promise<void> {
    const windowId = this.#windowId;
    if (this.#open.size) this.#windowId ??= (await chrome.windows.create(WINDOW))?.id;
    else if (windowId !== undefined) {
      this.#windowId = undefined;
      await chrome.windows.remove(windowId).catch(ignore());
    }
  }
}
