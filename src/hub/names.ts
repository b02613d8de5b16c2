import type { Frame } from '../core/frame.js';
import type { Page } from '../core/page.js';
import { choosePortableName, createSuffixCounter, derivePortableName } from '../schema/portable-names.js';

/** How many tool names one origin may be given while the process runs. */
export const MAX_NAMES_PER_ORIGIN = 20_000;
/** How many tool names one tab may be given. Names are never freed, and a tab can visit any number of origins. */
export const MAX_NAMES_PER_PAGE = 100_000;

/** An agent's constraints on the names that page tools are listed under. */
export interface NamingRules {
  /** Goes before every name. */
  prefix?: string;
  /** Names of tools that the agent has from elsewhere. */
  foreign?: readonly string[];
}

/** The frame whose tool needs a name. `visit` stands for its page's top document, and is replaced when that is. */
export interface NameRequester {
  page: Page;
  frame: Frame;
  visit: object;
}

interface Allocation extends Omit<NameRequester, 'page'> {
  listedName: string;
}

/**
 * Allocates the unique names under which agents see tools. A name stays with the origin and tool that first had it,
 * because a client remembers its user's consent by name. While a top document lasts, it also stays with its frame.
 */
export class NameAllocator {
  /** Read whenever a name is given out. */
  rules: () => NamingRules = () => ({});
  readonly #taken = new Set<string>();
  /** By origin and tool. A tool has several names when several frames of one page offer it. */
  readonly #origins = new Map<string, { count: number; byTool: Map<string, Allocation[]> }>();
  /** The tools that sites have offered themselves, each as `origin name`. */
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

  /** Goes up whenever `isOfferedBySite` becomes true for another name. */
  get offeredBySiteCount(): number {
    return this.#offeredBySite.size;
  }

  /** Whether the origin has ever offered a tool of this name itself. */
  isOfferedBySite(origin: string, name: string): boolean {
    return this.#offeredBySite.has(`${origin} ${name}`);
  }

  /** Like `allocate`, for a tool that the site itself offers. */
  allocateForSite(...[requester, name, inUse]: Parameters<NameAllocator['allocate']>): string | undefined {
    const listedName = this.allocate(requester, name, inUse);
    if (listedName) this.#offeredBySite.add(`${requester.frame.origin} ${name}`);
    return listedName;
  }

  /** Returns a name for the tool that is not in `inUse`, or undefined once the origin or the tab is at its limit. */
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
    // A name that could turn into a reserved one, even by gaining a numeric suffix, gets a prefix.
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

  /** Gives a tool a particular name, such as one that an agent knows from a stored conversation, unless it is taken. */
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

/** A frame that is recreated, or reloaded with its page, is recognized by its URL. */
function frameKey({ id, url }: Frame): string {
  return id ? url : 'top';
}
