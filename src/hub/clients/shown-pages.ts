import type { Page } from '../../core/page.js';
import { evictOldest } from '../../util/evict-oldest.js';

/** How many headers, menus, sidebars and footers are remembered for one client. */
export const MAX_REMEMBERED_REGIONS = 50;
/** The characters of one of them. A longer one is always shown. */
export const MAX_REGION_SIZE = 20_000;

/** What one client has been shown across its tabs and navigations, so that an answer need not show it again. */
export class ShownPages {
  #documents = new WeakMap<Page, unknown>();
  readonly #regions = new Map<string, string>();

  /** Whether the client has had a reading of this document, or of its start. */
  hasRead(page: Page, document: unknown): boolean {
    return document !== undefined && this.#documents.get(page) === document;
  }

  /** Without a document, the tab counts as unread. */
  markRead(page: Page, document?: unknown): void {
    this.#documents.set(page, document);
  }

  /** A region's text as the client last saw it. */
  region(key: string): string | undefined {
    return this.#regions.get(key);
  }

  /** Without a text, the region is forgotten. */
  setRegion(key: string, text?: string): void {
    this.#regions.delete(key);
    if (text === undefined || text.length > MAX_REGION_SIZE) return;
    // A slice would keep the whole snapshot in memory.
    evictOldest(this.#regions.set(key, structuredClone(text)), MAX_REMEMBERED_REGIONS);
  }

  clear(): void {
    this.#documents = new WeakMap();
    this.#regions.clear();
  }
}
