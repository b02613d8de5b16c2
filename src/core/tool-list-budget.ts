import { allocateFairShares } from '../util/fair-share.js';
import type { SanitizedTools } from './sanitize-tools.js';

/** The total size of all documents' tool lists that are kept in memory, in characters. */
export const MAX_HELD_LISTS_SIZE = 67_108_864;

/** Replaces one document's list. It also serves as that document's key. */
type ReplaceList = (list: SanitizedTools) => void;

/** The memory that a tool takes besides its JSON, in characters. */
const TOOL_OVERHEAD = 500;
/** A cut frees more than is needed, so that the next list does not cause another cut at once. */
const FILL_AFTER_CUT = 0.75;

/** Bounds the total size of all documents' tool lists. The largest are cut, so a page of usual size never loses a tool. */
export class ToolListBudget {
  readonly #held = new Map<ReplaceList, { list: SanitizedTools; size: number }>();
  readonly #capacity: number;
  #total = 0;

  constructor(capacity: number = MAX_HELD_LISTS_SIZE) {
    this.#capacity = capacity;
  }

  /** Passes as much of a document's new list as fits to `replace`, and may cut other lists. An empty list frees its share. */
  admit(list: SanitizedTools, replace: ReplaceList): void {
    this.#hold(replace, list);
    const changed = new Map([[replace, list], ...(this.#total > this.#capacity ? this.#cutLargest() : [])]);
    for (const [each, current] of changed) each(current);
  }

  #hold(replace: ReplaceList, list: SanitizedTools): void {
    let size = 0;
    for (const json of list.byJson.keys()) size += sizeOfTool(json);
    this.#total += size - (this.#held.get(replace)?.size ?? 0);
    if (size) this.#held.set(replace, { list, size });
    else this.#held.delete(replace);
  }

  /** Returns the lists that lost tools. */
  #cutLargest(): [ReplaceList, SanitizedTools][] {
    const held = [...this.#held];
    const jsons = held.map(([, { list }]) => [...list.byJson.keys()]);
    const allocation = allocateFairShares(jsons, this.#capacity * FILL_AFTER_CUT, sizeOfTool);
    let step = allocation.next();
    while (!step.done) step = allocation.next();
    const counts = step.value;
    return held.flatMap(([replace, { list }], index) => {
      if (counts[index] === list.byJson.size) return [];
      const cut = this.#cut(list, counts[index] as number);
      this.#hold(replace, cut);
      return [[replace, cut]];
    });
  }

  #cut({ byJson, tools, faults }: SanitizedTools, count: number): SanitizedTools {
    const cause = `the lists of all open pages were over ${this.#capacity} characters, and this is one of the largest`;
    const text = `Some tools are left out: ${cause}. Close pages, then load this one again.`;
    return {
      tools: tools.slice(0, count),
      byJson: new Map([...byJson].slice(0, count)),
      faults: [{ kind: 'left-out', text }, ...faults.filter((fault) => fault.text !== text)],
    };
  }
}

function sizeOfTool(json: string): number {
  return json.length + TOOL_OVERHEAD;
}
