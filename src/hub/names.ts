import { MAX_NAMES_PER_ORIGIN } from '../core/limits.js';
import type { Frame } from '../core/page.js';
import { chooseName, makeUpName } from '../schema/accepted-names.js';

export interface NamingRules {
  /** Goes before every name. */
  prefix?: string;
  /** Names of tools that the agent has from elsewhere. */
  foreign?: readonly string[];
}

/** Who wants a name: a frame, during one `visit`, which lasts as long as its page's top document. */
export interface Claimant {
  frame: Frame;
  visit: object;
}

interface Grant extends Claimant {
  listedName: string;
}

/**
 * Gives out the names that agents see. A name stays with the origin and tool that first had it, because a client
 * remembers its user's consent by name. Within a visit it also stays with its frame.
 */
export class Names {
  /** Read whenever a name is given out. */
  rules: () => NamingRules = () => ({});
  readonly #taken = new Set<string>();
  /** By origin and tool. A tool has several names when several frames of one page offer it. */
  readonly #origins = new Map<string, { count: number; byTool: Map<string, Grant[]> }>();
  /** As `origin name`. */
  readonly #sitesOwn = new Set<string>();
  readonly #reserved: string[] = [];

  /** Keeps names with this prefix for built-in tools. */
  reserve(prefix: string): void {
    this.#reserved.push(prefix);
  }

  has(listedName: string): boolean {
    return this.#taken.has(listedName);
  }

  /** Goes up whenever `isSitesOwn` comes to hold for another name. */
  get sitesOwnCount(): number {
    return this.#sitesOwn.size;
  }

  /** Whether the origin has ever offered a tool of this name itself. */
  isSitesOwn(origin: string, name: string): boolean {
    return this.#sitesOwn.has(`${origin} ${name}`);
  }

  /** As `claim`, for a tool that the site offers. */
  claimForSite(...[claimant, name, inUse]: Parameters<Names['claim']>): string | undefined {
    const listedName = this.claim(claimant, name, inUse);
    if (listedName) this.#sitesOwn.add(`${claimant.frame.origin} ${name}`);
    return listedName;
  }

  /** A name for the tool that is not among `inUse`, or nothing once the origin has had its share. */
  claim(claimant: Claimant, name: string, inUse: ReadonlySet<string | undefined>): string | undefined {
    const { frame, visit } = claimant;
    const { prefix = '', foreign = [] } = this.rules();
    const share = this.#origins.get(frame.origin);
    const free = (share?.byTool.get(name) ?? []).filter(
      ({ listedName }) => !inUse.has(listedName) && !foreign.includes(listedName),
    );
    const earlier =
      free.find((grant) => grant.visit === visit && grant.frame.id === frame.id) ??
      free.find((grant) => placeOf(grant.frame) === placeOf(frame)) ??
      free.find((grant) => grant.visit !== visit);
    if (earlier) return Object.assign(earlier, claimant).listedName;
    if (share && share.count >= MAX_NAMES_PER_ORIGIN) return undefined;

    const wish = prefix + name;
    // Any name that the rule could turn into a reserved one, also by adding a number, is kept apart from it.
    const nearest = `${chooseName(wish, () => true)}_`;
    const isKept = foreign.includes(wish) || this.#reserved.some((reserved) => nearest.startsWith(reserved));
    const isFree = (candidate: string): boolean => !this.#taken.has(candidate) && !foreign.includes(candidate);
    const listedName = isKept || prefix ? makeUpName(isKept ? `page_${wish}` : wish, isFree) : chooseName(name, isFree);
    this.grant(claimant, name, listedName);
    return listedName;
  }

  /** Also for a name that an agent knows from before this hub. One that is taken stays as it is. */
  grant(claimant: Claimant, name: string, listedName: string): void {
    if (this.#taken.has(listedName)) return;
    const { origin } = claimant.frame;
    const share = this.#origins.get(origin) ?? { count: 0, byTool: new Map<string, Grant[]>() };
    share.byTool.set(name, [...(share.byTool.get(name) ?? []), { ...claimant, listedName }]);
    share.count++;
    this.#origins.set(origin, share);
    this.#taken.add(listedName);
  }
}

/** A frame that is made anew, or loaded again with its page, is known by its address. */
function placeOf({ id, url }: Frame): string {
  return id ? url : 'top';
}
