import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_CHANGES_PER_SECOND, MAX_LISTING_MS } from '../../core/limits.js';
import { createListeners } from '../../core/listeners.js';
import { type Listing, readTools } from '../../core/read-tools.js';
import type { JsonObject, Tool } from '../../core/tool.js';
import { atMost } from './deadline.js';
import type { AskPort } from './port.js';

/** A document's list as its port last told it, kept current. */
export class FrameDocument {
  readonly #changes = createListeners();
  readonly #onFacts: (title: string, becameActive: boolean) => void;
  readonly #refreshChildren: () => Promise<unknown>;
  readonly ask: AskPort;
  #listing: Listing = { tools: [], problems: [] };
  #byName = new Map<string, Tool>();
  #hints: string[] = [];
  #version = 0;
  #activations: unknown = 0;
  #isClosed = false;
  #received = Promise.resolve();

  readonly onChange = this.#changes.add;

  constructor(
    ask: AskPort,
    refreshChildren: () => Promise<unknown>,
    onFacts: (title: string, becameActive: boolean) => void,
  ) {
    this.ask = ask;
    this.#refreshChildren = refreshChildren;
    this.#onFacts = onFacts;
    // It ends with an error when the document goes, which the tab hears of by itself.
    this.#follow().catch(() => {});
  }

  tools(): readonly Tool[] {
    return this.#listing.tools;
  }

  tool(name: string): Tool | undefined {
    return this.#byName.get(name);
  }

  problems(): readonly string[] {
    return this.#listing.tools.length ? this.#listing.problems : [...this.#listing.problems, ...this.#hints];
  }

  /** Brings the list up to this moment, unless the page is too busy to say. */
  async refresh(nativeCount = -1): Promise<void> {
    const asked = this.ask('refresh', nativeCount).then((state) => this.#receive(state));
    await atMost(
      MAX_LISTING_MS + 500,
      asked.catch(() => {}),
    );
  }

  close(): void {
    this.#isClosed = true;
    // The document may live on, in the back/forward cache or in a browser that pagewire leaves.
    this.ask('close').catch(() => {});
  }

  async #follow(): Promise<void> {
    while (!this.#isClosed) {
      const askedAt = performance.now();
      const version = this.#version;
      await this.#receive(await this.ask('next', version));
      // The port paces itself too, but a page could undo that.
      const pause = askedAt + 1000 / MAX_CHANGES_PER_SECOND - performance.now();
      if (pause > 0 && (version > 1 || this.#version === version)) await sleep(pause, undefined, { ref: false });
    }
  }

  /** States are taken in order, because only the first after a change carries the list. */
  #receive(state: JsonObject): Promise<void> {
    const { tools } = state;
    const take = async (): Promise<void> => {
      // A frame's tool has to be known before its parent's copy, or the copy would use up its name.
      if (Array.isArray(tools) && tools.some((tool) => tool?.mirrored))
        await atMost(MAX_LISTING_MS, this.#refreshChildren());
      this.#take(state);
    };
    this.#received = this.#received.then(take, take);
    return this.#received;
  }

  #take({ version, tools, problems, title, activations, status, lacksApi }: JsonObject): void {
    if (this.#isClosed || typeof version !== 'number' || version < this.#version) return;
    this.#hints = [
      ...(typeof status === 'number' && status >= 400 ? [`The server answered HTTP ${status}.`] : []),
      ...(lacksApi ? ['This browser has no native WebMCP: update it, or start it with --enable-features=WebMCP.'] : []),
    ];
    this.#onFacts(typeof title === 'string' ? title : '', activations !== this.#activations);
    this.#activations = activations;
    this.#version = version;
    if (!Array.isArray(tools)) return;

    const listing = readTools(tools, problems);
    // An unchanged tool stays the same object, so that what was worked out for it stays too.
    listing.tools = listing.tools.map((tool) => {
      const last = this.#byName.get(tool.name);
      return last && JSON.stringify(last) === JSON.stringify(tool) ? last : tool;
    });
    this.#listing = listing;
    this.#byName = new Map(listing.tools.map((tool) => [tool.name, tool]));
    this.#changes.emit();
  }
}
