import type { Notice, Store } from './state.js';

/** What the shell has to tell. A notice goes when it no longer holds, or when the person goes on. */
export class Notices {
  readonly #store: Store;
  readonly #told = new WeakSet<Notice>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** It takes the place of one with the same topic. */
  show(notice: Notice): void {
    const { notices } = this.#store.state;
    if (notices.some(({ topic, text }) => topic === notice.topic && text === notice.text)) return;
    const others = notices.filter(({ topic }) => topic !== notice.topic);
    this.#store.set({ notices: [...others, notice] });
  }

  withdraw(topic: string): void {
    this.#keep((notice) => notice.topic !== topic);
  }

  /** The person has done the next thing, or the frame has left its page. */
  goOn(): void {
    this.#keep(({ lasts }) => Boolean(lasts));
  }

  forgetSitesBut(ids: readonly string[]): void {
    this.#keep(({ siteId }) => !siteId || ids.includes(siteId));
  }

  /** What the agent should know too, of all sites or of one. */
  forAgent(siteId?: string): string | undefined {
    return (
      this.#forAgent(siteId)
        .map(({ text }) => text)
        .join('\n') || undefined
    );
  }

  /** The same, but each only once. */
  takeUntold(siteId?: string): string[] {
    const untold = this.#forAgent(siteId).filter((notice) => !this.#told.has(notice));
    for (const notice of untold) this.#told.add(notice);
    return untold.map(({ text }) => text);
  }

  #forAgent(siteId?: string): Notice[] {
    const isAbout = (notice: Notice): boolean => !siteId || !notice.siteId || notice.siteId === siteId;
    return this.#store.state.notices.filter((notice) => notice.isForAgent && isAbout(notice));
  }

  #keep(holds: (notice: Notice) => boolean): void {
    const { notices } = this.#store.state;
    if (!notices.every(holds)) this.#store.set({ notices: notices.filter(holds) });
  }
}
