import { MAX_NAMES_PER_ORIGIN } from '../core/limits.js';
import { chooseName } from '../schema/accepted-names.js';

/**
 * Gives out the names that agents see. A name stays with the origin and tool that first had it, because a client
 * remembers its user's consent by name.
 */
export class ListedNames {
  readonly #taken = new Set<string>();
  /** Names by origin and tool. A tool has several when several frames of one page offer it. */
  readonly #origins = new Map<string, { count: number; byTool: Map<string, string[]> }>();
  readonly #reserved = ['webmcp_'];

  reserve(prefix: string): void {
    this.#reserved.push(prefix);
  }

  has(listedName: string): boolean {
    return this.#taken.has(listedName);
  }

  /** A name for the tool that is not among `inUse`, or nothing once the origin has had its share. */
  claim(origin: string, name: string, inUse: ReadonlySet<string | undefined>): string | undefined {
    const share = this.#origins.get(origin) ?? { count: 0, byTool: new Map<string, string[]>() };
    this.#origins.set(origin, share);
    const earlier = share.byTool.get(name) ?? [];
    const reusable = earlier.find((listedName) => !inUse.has(listedName));
    if (reusable || share.count >= MAX_NAMES_PER_ORIGIN) return reusable;

    // Any name that the rule could turn into a reserved one, also by adding a number, gets a prefix.
    const nearest = `${chooseName(name, () => true)}_`;
    const wish = this.#reserved.some((prefix) => nearest.startsWith(prefix)) ? `page_${name}` : name;
    const listedName = chooseName(wish, (candidate) => !this.#taken.has(candidate));
    this.#taken.add(listedName);
    share.byTool.set(name, [...earlier, listedName]);
    share.count++;
    return listedName;
  }
}
