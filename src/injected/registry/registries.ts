import { messageOf } from '../../core/errors.js';
import type { Fault, Route } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { attempt } from '../../util/ignore.js';
import { type Loose, listEntries, OWN_TOOLS } from './dialects.js';
import { mayHaveUnseenTools, NativeList } from './native-list.js';

/** Follows the registries that `find` gives, and lists each again only when it may have changed. */
export class Registries {
  /** What each registry listed last. */
  entries = new Map<Loose, Loose[]>();
  routes = new Map<Loose, Route>();
  /** Whether a change has been announced since the last reading. */
  isAnnounced = false;
  readonly #find: () => Map<Loose, Route>;
  readonly #onAnnouncement: () => void;
  readonly #life: AbortSignal;
  readonly #native: NativeList;
  /** Registries whose last listing has not come back. They are not asked again until it does. */
  readonly #stuck = new WeakSet<object>();

  constructor(find: () => Map<Loose, Route>, onAnnouncement: () => void, life: AbortSignal) {
    this.#find = find;
    this.#life = life;
    this.#native = new NativeList(onAnnouncement);
    this.#onAnnouncement = () => {
      if (this.isAnnounced) return;
      this.isAnnounced = true;
      onAnnouncement();
    };
  }

  /** With `all`, also a registry that has announced nothing is listed. */
  async read(all: boolean): Promise<{ mayHaveChanged: boolean; faults: Fault[] }> {
    const isDue = all || this.isAnnounced;
    this.isAnnounced = false;
    const routes = this.#find();
    const entries = new Map<Loose, Loose[]>();
    const faults: Fault[] = [];
    let mayHaveChanged = routes.size !== this.entries.size;
    for (const [registry, via] of routes) {
      const last = this.entries.get(registry);
      try {
        if (!last) attempt(() => registry.addEventListener('toolchange', this.#onAnnouncement, { signal: this.#life }));
        const isOverdue = via === 'native' && this.#native.isOverdue;
        if (last && !isDue && !isOverdue && isSureToAnnounce(registry, via, last)) {
          entries.set(registry, last);
          continue;
        }
        mayHaveChanged = true;
        entries.set(
          registry,
          await (via === 'native' ? this.#native.read(registry, faults) : this.#listInTime(registry)),
        );
        if (via !== 'native' || this.#native.isOverdue) continue;
        // An answer need not cover what was announced while it was made, unless the interceptor tells of that too.
        // A late one has been lying here, and what has happened since takes another.
        if (!isOverdue && !mayHaveUnseenTools()) this.isAnnounced = false;
        else if (isOverdue && isDue) this.#onAnnouncement();
      } catch (cause) {
        mayHaveChanged = true;
        const text = `A registry can't be read: ${messageOf(cause).slice(0, 200)}.`;
        if (via !== 'native') faults.push({ kind: 'left-out', text });
      }
    }
    this.entries = entries;
    this.routes = routes;
    return { mayHaveChanged, faults };
  }

  #listInTime(registry: Loose): Promise<Loose[]> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new Error('it does not answer'));
      if (this.#stuck.has(registry)) return giveUp();
      const limit = setTimeout(giveUp, MAX_LISTING_MS);
      this.#stuck.add(registry);
      listEntries(registry)
        .finally(() => {
          this.#stuck.delete(registry);
          clearTimeout(limit);
        })
        .then(resolve, reject);
    });
  }
}

/** The tools of the older API can be changed in place, so its alias is trusted only while it is empty. */
function isSureToAnnounce(registry: Loose, via: Route, last: Loose[]): boolean {
  return via === 'native' || registry[OWN_TOOLS] || (via === 'legacy' && !last.length && !registry.tools.length);
}
