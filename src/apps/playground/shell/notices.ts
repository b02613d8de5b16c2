import type { Notice, ShellStore } from './state.js';

/**
 * The notice bars of the shell. A notice goes when it is withdrawn or, unless it is persistent, at the person's next
 * action.
 */
export class Notices {
  readonly #store: ShellStore;
  readonly #reported = new WeakSet<Notice>();

  constructor(store: ShellStore) {
    this.#store = store;
  }

  /** Shows a notice, in place of any with the same topic. */
  show(notice: Notice): void {
    const { notices } = this.#store.state;
    if (notices.some(({ topic, text }) => topic === notice.topic && text === notice.text)) return;
    const others = notices.filter(({ topic }) => topic !== notice.topic);
    this.#store.set({ notices: [...others, notice] });
  }

  withdraw(topic: string): void {
    this.#filter((notice) => notice.topic !== topic);
  }

  /** Removes the notices that are not persistent, when the person acts or the frame leaves its page. */
  clearTransient(): void {
    this.#filter(({ isPersistent }) => Boolean(isPersistent));
  }

  keepOnlySites(ids: readonly string[]): void {
    this.#filter(({ siteId }) => !siteId || ids.includes(siteId));
  }

  /** The texts of the notices that are meant for the agent too, about all sites or about one. */
  forAgent(siteId?: string): string | undefined {
    return (
      this.#forAgent(siteId)
        .map(({ text }) => text)
        .join('\n') || undefined
    );
  }

  /** Like `forAgent`, but gives each notice only once. */
  takeUnreported(siteId?: string): string[] {
    const unreported = this.#forAgent(siteId).filter((notice) => !this.#reported.has(notice));
    for (const notice of unreported) this.#reported.add(notice);
    return unreported.map(({ text }) => text);
  }

  #forAgent(siteId?: string): Notice[] {
    const isAbout = (notice: Notice): boolean => !siteId || !notice.siteId || notice.siteId === siteId;
    return this.#store.state.notices.filter((notice) => notice.isForAgent && isAbout(notice));
  }

  #filter(holds: (notice: Notice) => boolean): void {
    const { notices } = this.#store.state;
    if (!notices.every(holds)) this.#store.set({ notices: notices.filter(holds) });
  }
}
