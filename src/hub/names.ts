import type { Frame, Page } from '../core/page.js';
import { choosePortableName, createSuffixCounter, derivePortableName } from '../schema/portable-names.js';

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
export interface NameRequester {
  page: Page;
  frame: Frame;
  visit: object;
}

interface Allocation extends Omit<NameRequester, 'page'> {
  listedName: string;
}

/**
 * Gives out the names that agents see. A name stays with the origin and tool that first had it, because a client
 * remembers its user's consent by name. Within a visit it also stays with its frame.
 */
export class NameAllocator {
  /** Read whenever a name is given out. */
  rules: () => NamingRules = () => ({});
  readonly #taken = new Set<string>();
  /** By origin and tool. A tool has several names when several frames of one page offer it. */
  readonly #origins = new Map<string, { count: number; byTool: Map<string, Allocation[]> }>();
  /** As `origin name`. */
  readonly #offeredBySite = new Set<string>();
  readonly #reserved: string[] = [];
  readonly #numbering = createSuffixCounter();
  readonly #countByPage = new WeakMap<Page, number>();

  /** Keeps names with this prefix for built-in tools. */
  reserve(prefix: string): void {
    this.#reserved.push(prefix);
  }

  has(listedName: string): boolean {
    return this.#taken.has(listedName);
  }

  /** Goes up whenever `isSitesOwn` comes to hold for another name. */
  get offeredBySiteCount(): number {
    return this.#offeredBySite.size;
  }

  /** Whether the origin has ever offered a tool of this name itself. */
  isOfferedBySite(origin: string, name: string): boolean {
    return this.#offeredBySite.has(`${origin} ${name}`);
  }

  /** As `claim`, for a tool that the site offers. */
  allocateForSite(...[requester, name, inUse]: Parameters<NameAllocator['allocate']>): string | undefined {
    const listedName = this.allocate(requester, name, inUse);
    if (listedName) this.#offeredBySite.add(`${requester.frame.origin} ${name}`);
    return listedName;
  }

  /** A name for the tool that is not among `inUse`, or nothing once the origin or the tab has had its share. */
  allocate(requester: NameRequester, name: string, inUse: ReadonlySet<string | undefined>): string | undefined {
    const { page, frame, visit } = requester;
    const { prefix = '', foreign = [] } = this.rules();
    const originNames = this.#origins.get(frame.origin);
    const free = (originNames?.byTool.get(name) ?? []).filter(
      ({ listedName }) => !inUse.has(listedName) && !foreign.includes(listedName),
    );
    const earlier =
      free.find((grant) => grant.visit === visit && grant.frame.id === frame.id) ??
      free.find((grant) => frameKey(grant.frame) === frameKey(frame)) ??
      free.find((grant) => grant.visit !== visit);
    if (earlier) return Object.assign(earlier, { frame, visit }).listedName;
    if (originNames && originNames.count >= MAX_NAMES_PER_ORIGIN) return undefined;
    if ((this.#countByPage.get(page) ?? 0) >= MAX_NAMES_PER_PAGE) return undefined;

    const wanted = prefix + name;
    // Any name that the rule could turn into a reserved one, also by adding a number, is kept apart from it.
    const nearest = `${choosePortableName(wanted, () => true)}_`;
    const isReserved = foreign.includes(wanted) || this.#reserved.some((reserved) => nearest.startsWith(reserved));
    const isFree = (candidate: string): boolean => !this.#taken.has(candidate) && !foreign.includes(candidate);
    const listedName =
      isReserved || prefix
        ? derivePortableName(isReserved ? `page_${wanted}` : wanted, isFree, this.#numbering)
        : choosePortableName(name, isFree, this.#numbering);
    this.assign(requester, name, listedName);
    return listedName;
  }

  /** Also for a name that an agent knows from before this hub. One that is taken stays as it is. */
  assign({ page, frame, visit }: NameRequester, name: string, listedName: string): void {
    if (this.#taken.has(listedName)) return;
    const { origin } = frame;
    const originNames = this.#origins.get(origin) ?? { count: 0, byTool: new Map<string, Allocation[]>() };
    originNames.byTool.set(name, [...(originNames.byTool.get(name) ?? []), { frame, visit, listedName }]);
    originNames.count++;
    this.#countByPage.set(page, (this.#countByPage.get(page) ?? 0) + 1);
    this.#origins.set(origin, originNames);
    this.#taken.add(listedName);
  }
}

/** A frame that is made anew, or loaded again with its page, is known by its address. */
function frameKey({ id, url }: Frame): string {
  return id ? url : 'top';
}
