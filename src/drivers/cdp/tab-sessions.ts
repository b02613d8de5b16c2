import { createListeners } from '../../util/listeners.js';
import type { CdpSession } from './connection.js';

/** A session of a tab: its own, that of an out-of-process frame, or that of a dedicated worker. */
export interface TabSession {
  session: CdpSession;
  kind: 'page' | 'frame' | 'worker';
  /** For a page or a frame, this is also the id of its outermost frame. */
  targetId: string;
  /** The session of the document or worker that has made it. */
  parent?: TabSession;
}

/** The live sessions of one tab, for settings that the browser keeps for each session. */
export class TabSessions {
  readonly #live = new Set<TabSession>();
  readonly #added = createListeners<TabSession>();

  add(added: TabSession): void {
    this.#live.add(added);
    added.session.onEnd(() => this.#live.delete(added));
    this.#added.emit(added);
  }

  all(): TabSession[] {
    return [...this.#live];
  }

  /** Calls `listener` for each later session while its target is paused, so commands sent at once precede its scripts. */
  onAdded(listener: (added: TabSession) => void): () => void {
    return this.#added.add(listener);
  }
}
