import type { SanitizedTools } from './sanitize-tools.js';

/** The lists of all documents together. */
export const MAX_HELD_LISTS_SIZE = 67_108_864;

/** Replaces a document's list. */
type ReplaceList = (listing: SanitizedTools) => void;

/** What a tool takes besides its text, in characters. */
const TOOL_OVERHEAD = 500;
/** Cutting frees more than is needed, so that the next list does not cut all the others again. */
const FILL_AFTER_CUT = 0.75;

/** Bounds the lists of all documents together. The largest give way, so a page of usual size never loses a tool. */
export class ToolListBudget {
  readonly #held = new Map<ReplaceList, { listing: SanitizedTools; size: number }>();
  readonly #capacity: number;
  #total = 0;

  constructor(capacity: number = MAX_HELD_LISTS_SIZE) {
    this.#capacity = capacity;
  }

  /** Shows as much of a document's new list as there is room for. An empty one gives its room back. */
  admit(listing: SanitizedTools, show: ReplaceList): void {
    this.#hold(show, listing);
    const shown = new Map([[show, listing]]);
    if (this.#total > this.#capacity) {
      const level = this.#level();
      for (const [each, held] of this.#held) if (held.size > level) shown.set(each, this.#cut(held.listing, level));
      for (const [each, cut] of shown) this.#hold(each, cut);
    }
    for (const [each, current] of shown) each(current);
  }

  #hold(show: ReplaceList, listing: SanitizedTools): void {
    let size = 0;
    for (const json of listing.byJson.keys()) size += json.length + TOOL_OVERHEAD;
    this.#total += size - (this.#held.get(show)?.size ?? 0);
    if (size) this.#held.set(show, { listing, size });
    else this.#held.delete(show);
  }

  /** The size to which the largest lists have to be cut. */
  #level(): number {
    const sizes = [...this.#held.values()].map(({ size }) => size).sort((a, b) => b - a);
    let free = this.#capacity * FILL_AFTER_CUT;
    while ((sizes.at(-1) as number) * sizes.length <= free) free -= sizes.pop() as number;
    return free / sizes.length;
  }

  #cut({ byJson, faults }: SanitizedTools, level: number): SanitizedTools {
    let size = 0;
    const kept = [...byJson].filter(([json]) => {
      size += json.length + TOOL_OVERHEAD;
      return size <= level;
    });
    const cause = `the lists of all open pages were over ${this.#capacity} characters, and this is one of the largest`;
    const text = `Some tools are left out: ${cause}. Close pages, then load this one again.`;
    return {
      tools: kept.map(([, tool]) => tool),
      byJson: new Map(kept),
      faults: [{ kind: 'left-out', text }, ...faults.filter((fault) => fault.text !== text)],
    };
  }
}
