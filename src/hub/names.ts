import type { Frame, Page } from '../core/page.js';
import { chooseName, makeUpName, newNumbering } from '../schema/accepted-names.js';

/** In names in one run. */
export const MAX_NAMES_PER_ORIGIN = 20_000;
/** Names are kept for good, and a tab can go through any number of origins. */
export const MAX_NAMES_PER_PAGE = 100_000;

export interface NamingRules {
  /** Goes before every name. */
  prefix?: string;
  /** Names of tools that the agent has from elsewhere. */
  foreign?: readonly string[];
}

/** Who wants a name: a frame, during one `visit`, which lasts as long as its page's top document. */
export interface Claimant {
  page: Page;
  frame: Frame;
  visit: object;
}

interface Grant extends Omit<Claimant, 'page'> {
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
  readonly #numbering = newNumbering();
  readonly #countByPage = new WeakMap<Page, number>();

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

  /** A name for the tool that is not among `inUse`, or nothing once the origin or the tab has had its share. */
  claim(claimant: Claimant, name: string, inUse: ReadonlySet<string | undefined>): string | undefined {
    const { page, frame, visit } = claimant;
    const { prefix = '', foreign = [] } = this.rules();
    const share = this.#origins.get(frame.origin);
    const free = (share?.byTool.get(name) ?? []).filter(
      ({ listedName }) => !inUse.has(listedName) && !foreign.includes(listedName),
    );
    const earlier =
      free.find((grant) => grant.visit === visit && grant.frame.id === frame.id) ??
      free.find((grant) => placeOf(grant.frame) === placeOf(frame)) ??
      free.find((grant) => grant.visit !== visit);
    if (earlier) return Object.assign(earlier, { frame, visit }).listedName;
    if (share && share.count >= MAX_NAMES_PER_ORIGIN) return undefined;
    if ((this.#countByPage.get(page) ?? 0) >= MAX_NAMES_PER_PAGE) return undefined;

    const wish = prefix + name;
    // Any name that the rule could turn into a reserved one, also by adding a number, is kept apart from it.
    const nearest = `${chooseName(wish, () => true)}_`;
    const isKept = foreign.includes(wish) || this.#reserved.some((reserved) => nearest.startsWith(reserved));
    const isFree = (candidate: string): boolean => !this.#taken.has(candidate) && !foreign.includes(candidate);
    const listedName =
      isKept || prefix
        ? makeUpName(isKept ? `page_${wish}` : wish, isFree, this.#numbering)
        : chooseName(name, isFree, this.#numbering);
    this.grant(claimant, name, listedName);
    return listedName;
  }

  /** Also for a name that an agent knows from before this hub. One that is taken stays as it is. */
  grant({ page, frame, visit }: Claimant, name: string, listedName: string): void {
    if (this.#taken.has(listedName)) return;
    const { origin } = frame;
    const share = this.#origins.get(origin) ?? { count: 0, byTool: new Map<string, Grant[]>() };
    share.byTool.set(name, [...(share.byTool.get(name) ?? []), { frame, visit, listedName }]);
    share.count++;
    this.#countByPage.set(page, (this.#countByPage.get(page) ?? 0) + 1);
    this.#origins.set(origin, share);
    this.#taken.add(listedName);
  }
}

/** A frame that is made anew, or loaded again with its page, is known by its address. */
function placeOf({ id, url }: Frame): string {
  return id ? url : 'top';
}
