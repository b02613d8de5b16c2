import type { RegistrationMethod, ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { clearOwnTimeout, setOwnTimeout } from '../own-timers.js';
import { listRegistryEntries, POLYFILL_TOOLS, type Untyped } from './dialects.js';
import { mayHaveUninterceptedTools, NativeToolList } from './native-list.js';

/** Caches the tool lists of the registries that `find` returns, and lists each again only when it may have changed. */
export class RegistryWatcher {
  /** What each registry listed last. */
  entries = new Map<Untyped, Untyped[]>();
  routes = new Map<Untyped, RegistrationMethod>();
  /** Whether a registry has fired `toolchange` since the last read. */
  hasPendingChange = false;
  readonly #find: () => Map<Untyped, RegistrationMethod>;
  readonly #onToolChange: () => void;
  readonly #lifetime: AbortSignal;
  readonly #native: NativeToolList;
  /** Registries whose last listing is still pending. They are not asked again until it settles. */
  readonly #stuck = new WeakSet<object>();

  constructor(find: () => Map<Untyped, RegistrationMethod>, onToolChange: () => void, lifetime: AbortSignal) {
    this.#find = find;
    this.#lifetime = lifetime;
    this.#native = new NativeToolList(onToolChange);
    this.#onToolChange = () => {
      if (this.hasPendingChange) return;
      this.hasPendingChange = true;
      onToolChange();
    };
  }

  /** Updates `entries`. With `all`, even registries that fired no `toolchange` are listed again. */
  async read(all: boolean): Promise<{ mayHaveChanged: boolean; faults: ToolListFault[] }> {
    const isDue = all || this.hasPendingChange;
    this.hasPendingChange = false;
    const routes = this.#find();
    const entries = new Map<Untyped, Untyped[]>();
    const faults: ToolListFault[] = [];
    let mayHaveChanged = routes.size !== this.entries.size;
    for (const [registry, via] of routes) {
      const last = this.entries.get(registry);
      try {
        if (!last)
          attempt(() => registry.addEventListener('toolchange', this.#onToolChange, { signal: this.#lifetime }));
        const isOverdue = via === 'native' && this.#native.isOverdue;
        if (last && !isDue && !isOverdue && firesEveryChange(registry, via, last)) {
          entries.set(registry, last);
          continue;
        }
        mayHaveChanged = true;
        entries.set(
          registry,
          await (via === 'native' ? this.#native.read(registry, faults) : this.#listWithTimeout(registry)),
        );
        if (via !== 'native' || this.#native.isOverdue) continue;
        // The browser's list may lack changes made while it was computed, unless the interceptor saw those too. An
        // overdue list is older still, so changes since then need another read.
        if (!isOverdue && !mayHaveUninterceptedTools()) this.hasPendingChange = false;
        else if (isOverdue && isDue) this.#onToolChange();
      } catch (cause) {
        mayHaveChanged = true;
        const text = `A registry can't be read: ${errorMessage(cause).slice(0, 200)}.`;
        if (via !== 'native') faults.push({ kind: 'left-out', text });
      }
    }
    this.entries = entries;
    this.routes = routes;
    return { mayHaveChanged, faults };
  }

  #listWithTimeout(registry: Untyped): Promise<Untyped[]> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new Error('it does not answer'));
      if (this.#stuck.has(registry)) return giveUp();
      const limit = setOwnTimeout(giveUp, MAX_LISTING_MS);
      this.#stuck.add(registry);
      listRegistryEntries(registry)
        .finally(() => {
          this.#stuck.delete(registry);
          clearOwnTimeout(limit);
        })
        .then(resolve, reject);
    });
  }
}

/**
 * Whether a registry reliably fires `toolchange`. The legacy API's tools can be mutated, so its alias does only while
 * it is empty.
 */
function firesEveryChange(registry: Untyped, via: RegistrationMethod, last: Untyped[]): boolean {
  return via === 'native' || registry[POLYFILL_TOOLS] || (via === 'legacy' && !last.length && !registry.tools.length);
}
