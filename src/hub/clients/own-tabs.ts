import type { Page } from '../../core/page.js';
import { evictOldest } from '../../util/evict-oldest.js';
import { originOf } from '../../util/origin.js';
import { MAX_PAGES, type PageRegistry } from '../page-registry.js';

/** The client that opened each tab. A token stands for it, so that a tab does not keep an ended session in memory. */
const owners = new WeakMap<Page, symbol>();

/** Which tabs one client has opened, and which other clients have. A pop-up belongs to the owner of its opener. */
export class OwnTabs {
  readonly #registry: PageRegistry;
  readonly #token = Symbol();
  /** The origins that this client's tabs have shown. */
  readonly #origins = new Map<string, true>();

  constructor(registry: PageRegistry) {
    this.#registry = registry;
  }

  /** Records that this client opened the tab. */
  claim(page: Page): void {
    owners.set(page, this.#token);
  }

  isOwn(page: Page): boolean {
    return this.#ownerOf(page) === this.#token;
  }

  isAnotherClients(page: Page): boolean {
    return (this.#ownerOf(page) ?? this.#token) !== this.#token;
  }

  /** Remembers the origin that a tab shows, if the tab is this client's. */
  recordOrigin(page: Page): void {
    if (this.isOwn(page)) evictOldest(this.#origins.set(originOf(page.url), true), MAX_PAGES);
  }

  /** Whether this client has had a tab of its own: at the origin of `like`, or without that, at all. */
  hasHadTab(like?: Page): boolean {
    return like ? this.#origins.has(originOf(like.url)) : this.#origins.size > 0;
  }

  #ownerOf(page: Page): symbol | undefined {
    if (owners.has(page) || !page.openerId) return owners.get(page);
    const opener = this.#registry.pagesByActivity().find(({ id }) => id === page.openerId && id < page.id);
    const owner = opener && this.#ownerOf(opener);
    if (owner) owners.set(page, owner);
    return owner;
  }
}
