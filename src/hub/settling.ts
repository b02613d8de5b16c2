// Decides when a page has settled after a call or a load, so that an answer can describe it. See docs/answers.md.
import type { NetworkActivity, PageActivity } from '../core/activity.js';
import { MAX_SETTLING_MS } from '../core/activity.js';
import type { Frame } from '../core/frame.js';
import type { Page } from '../core/page.js';
import { debug } from '../util/debug.js';
import { evictOldest } from '../util/evict-oldest.js';
import { truncate } from '../util/text.js';
import { runUnlessAborted, sleep } from '../util/waiting.js';
import type { PageRegistry, RegisteredTool } from './page-registry.js';

/** How long an answer waits for a promise that the page has given to `waitForToolsUntil`. */
export const MAX_HOLD_MS = 5000;

/** How long a page has to be quiet, after any activity, to count as settled. */
const QUIET_MS = 60;
/** The same where tools are to be expected. React keeps a fallback up for 300 ms, with no sign of what is to come. */
const EXPECTING_QUIET_MS = 350;
/** These replace the two above after a route change, in a page whose requests pagewire can't see. */
const NO_NETWORK_QUIET_MS = 200;
/** A person's tab that is not in front fires its timers up to a second late, also the one that ends React's fallback. */
const NO_NETWORK_EXPECTING_QUIET_MS = EXPECTING_QUIET_MS + 1000;
/** The longest wait for a page that keeps changing while no tools are expected, as with an animation or a long poll. */
const MAX_ANIMATING_MS = 1000;
/** The same after a step, in a page that has outlasted such a wait before. */
const MAX_RESTLESS_MS = 150;
const MAX_SITES_WITH_TOOLS = 1000;
const POLL_MS = 20;
const MAX_URL_LENGTH = 300;
const UNFINISHED = 'It was still loading when pagewire stopped waiting, so more tools may come.';

/** The state before a call or before a page was opened, against which `waitUntilSettled` detects changes. */
export interface SettleBaseline {
  at: number;
  lastPageId: number;
  tools: readonly RegisteredTool[];
  /** The frame of the call. Absent for a page that has just arrived. */
  frame?: Frame;
  /** The URLs of the page and of that frame, in one string. */
  addresses?: string;
  /** Set for the wait after a step, which is shorter where these allow. */
  step?: StepEvidence;
}

/** What is known after a step that makes further changes of its page unlikely. */
export interface StepEvidence {
  /** The tab had no tools, and nothing suggests that this `page` has any, or even that its `site` has. */
  toolless?: 'page' | 'site';
  /** The document is new, and has no scripts. */
  isStatic?: boolean;
  /** The document was still changing when an earlier wait ended. */
  isRestless?: boolean;
}

const sitesWithTools = new WeakMap<PageRegistry, Set<string>>();

/** Whether this page has tools, or one of its origin had any when this was asked or when it had loaded. */
export function hasSiteShownTools(registry: PageRegistry, page: Page): boolean {
  const origins = sitesWithTools.get(registry) ?? new Set();
  const origin = registry.topFrame(page)?.origin ?? '';
  if (registry.ownTools(page).length) evictOldest(origins.add(origin), MAX_SITES_WITH_TOOLS);
  sitesWithTools.set(registry, origins);
  return origins.has(origin);
}

/** Records a page's state just before a call in it, for `waitUntilSettled`. */
export function baselineBeforeCall(
  registry: PageRegistry,
  { page, frame }: { page: Page; frame?: Frame },
): SettleBaseline {
  return {
    frame,
    addresses: addressesOf(page, frame),
    ...baselineBeforeOpen(registry),
    tools: registry.ownTools(page),
  };
}

/** The baseline for `waitUntilSettled` of a page that is about to be opened or navigated to. */
export function baselineBeforeOpen({ lastPageId }: PageRegistry): SettleBaseline {
  return { at: performance.now(), lastPageId, tools: [] };
}

/**
 * Resolves when the page, and the tabs that it has opened, have finished what they began since the baseline. Gives
 * false if the page was still changing when time ran out.
 */
export async function waitUntilSettled(
  registry: PageRegistry,
  page: Page,
  before: SettleBaseline,
  signal: AbortSignal,
): Promise<boolean> {
  const isStill = await settlePage(registry, page, before, signal);
  if (registry.lastPageId === before.lastPageId) return isStill;
  const isOpenedByPage = ({ id, openerId, formerId }: Page): boolean =>
    id > before.lastPageId && (openerId ?? formerId) === page.id;
  const opened = registry.pages().filter(isOpenedByPage);
  const arrival = { at: before.at, lastPageId: before.lastPageId, tools: [] };
  await Promise.all(opened.map((each) => settlePage(registry, each, arrival, signal)));
  // A tab that was opened for a download closes, and the download then counts as its opener's.
  if (opened.some((each) => !registry.has(each))) await settlePage(registry, page, before, signal);
  return isStill;
}

async function settlePage(
  registry: PageRegistry,
  page: Page,
  before: SettleBaseline,
  signal: AbortSignal,
): Promise<boolean> {
  const isStill = await waitForWork(registry, page, before, signal);
  if (!before.frame) hasSiteShownTools(registry, page);
  const preparing = registry.prepareSiteTools(page);
  if (preparing) await runUnlessAborted(signal, () => preparing);
  return isStill;
}

async function waitForWork(
  registry: PageRegistry,
  page: Page,
  before: SettleBaseline,
  signal: AbortSignal,
): Promise<boolean> {
  let activity = page.activity?.(before.at);
  if (!activity || !registry.has(page)) return true;
  const began = performance.now();
  const detector = new SettleDetector(page, before);
  let verdict = detector.look(registry.ownTools(page), activity);
  while (verdict === 'working' && !activity.isSilent) {
    await runUnlessAborted(signal, () => sleep(POLL_MS).then(page.refresh));
    activity = page.activity?.(before.at);
    if (!activity || signal.aborted || !registry.has(page)) return true;
    verdict = detector.look(registry.ownTools(page), activity);
  }
  debug(
    'wait',
    () =>
      `page ${page.id} is ${verdict} after ${Math.round(performance.now() - began)} ms: ${describeActivity(activity)}`,
  );
  if (verdict === 'unfinished' || activity.isSilent)
    registry.report(page, [UNFINISHED, ...describeLoadBlocker(activity)].join(' '));
  return !detector.hasRunOut;
}

/** For the debug log. Addresses are left out, since they may hold a key. */
function describeActivity(activity: PageActivity | undefined): string {
  return JSON.stringify(activity, (_, value) => (typeof value === 'string' ? '…' : value));
}

/** A sentence on what keeps a page from loading, a busy script or a slow resource. Empty where that is not known. */
export function describeLoadBlocker({ awaits, isSilent }: PageActivity = {}): string[] {
  if (isSilent) return ['The page gives no answer: one of its scripts keeps it busy.'];
  // A query is left out, because keys are put there.
  return awaits ? [`The page waits for ${truncate(awaits.replace(/[?#].*/s, ''), MAX_URL_LENGTH)} to load.`] : [];
}

/** Decides whether one page has settled. It is polled with the page's tools and activity, and has no timer of its own. */
export class SettleDetector {
  /** Whether the wait has ended at its limit, and not because the page was still. */
  hasRunOut = false;
  readonly #page: Page;
  readonly #frame: Frame | undefined;
  readonly #began: number;
  readonly #step: StepEvidence | undefined;
  #tools: readonly RegisteredTool[];
  #addresses: string | undefined;
  /** When the page was last seen busy. Absent until it has been. */
  #busyAt: number | undefined;
  /** Why tools are expected, until some have come: a new URL (`view`), or lost tools, a script or a navigation (`more`). */
  #expects: 'view' | 'more' | undefined;
  #promisedAt = -1;
  #hasMoved = false;
  #isFirstPoll = true;

  constructor(page: Page, { frame, tools, addresses, step }: SettleBaseline, now: number = performance.now()) {
    this.#page = page;
    this.#frame = frame;
    this.#began = now;
    this.#step = step;
    this.#tools = tools;
    this.#addresses = addresses;
  }

  look(
    tools: readonly RegisteredTool[],
    activity: PageActivity,
    now: number = performance.now(),
  ): 'working' | 'ready' | 'unfinished' {
    const { isHeld, changedAt, traffic } = activity;
    const isLoading = isHeld || traffic?.isLoading;
    const { isFetching, fetchedAt } = requestsIn(activity);
    const hasChanged = this.#updateExpectation(tools, activity);
    // Tools that came with their document are no sign of more, where a request for more would be seen.
    const isAsLoaded = this.#isFirstPoll && !this.#frame && traffic && !this.#expects;
    const hasMutated = this.#isFirstPoll && changedAt !== undefined;
    this.#isFirstPoll = false;
    if (isLoading || isFetching || ((hasChanged || hasMutated) && !isAsLoaded)) this.#busyAt = now;
    if (this.#busyAt === undefined) return 'ready';

    const stillFor = now - Math.max(this.#busyAt, changedAt ?? 0, fetchedAt ?? 0);
    if (stillFor >= this.#quietMs(activity)) return 'ready';
    if (now - this.#began < this.#limitMs(activity)) return 'working';
    this.hasRunOut = true;
    return isLoading || (this.#expects && isFetching) ? 'unfinished' : 'ready';
  }

  /** Works out whether tools are expected. Returns whether anything that bears on that has changed. */
  #updateExpectation(tools: readonly RegisteredTool[], { leftAt = -1, traffic }: PageActivity): boolean {
    const addresses = addressesOf(this.#page, this.#frame);
    const hasMoved = addresses !== this.#addresses;
    const [hasGained, hasLost] = [hasOthers(tools, this.#tools), hasOthers(this.#tools, tools)];
    const promisedAt = Math.max(leftAt, traffic?.scriptAt ?? -1);
    const isPromised = promisedAt > this.#promisedAt + POLL_MS;

    if (hasMoved) this.#expects = 'view';
    else if (hasLost || isPromised) this.#expects ??= 'more';
    if (hasGained) this.#expects = undefined;
    // At the first poll it is not known whether the tools or the script came first.
    if (traffic?.isLoading || (isPromised && this.#isFirstPoll)) this.#expects ??= 'more';

    this.#hasMoved ||= hasMoved;
    this.#addresses = addresses;
    this.#tools = tools;
    this.#promisedAt = promisedAt;
    return hasMoved || hasGained || hasLost || isPromised;
  }

  #quietMs({ traffic, fetchedAt, changedAt = -1, leftAt }: PageActivity): number {
    const { toolless, isStatic } = this.#step ?? {};
    if (toolless && traffic && leftAt === undefined) {
      // Any loading is seen again at the next poll, which a quiet of no length would not wait for.
      if (isStatic && !traffic.isLoading && !traffic.isFetching) return 0;
      if (!traffic.wantedData && traffic.scriptAt === undefined) return QUIET_MS;
      // Data or a script that has come, and has not been rendered yet, may be behind React's fallback.
      if (toolless === 'site' && changedAt > (traffic.fetchedAt ?? 0) - POLL_MS) return QUIET_MS;
    }
    // A page's own signals report a response when it begins, and its body is still to come.
    if (!this.#expects) return traffic || (!this.#hasMoved && fetchedAt === undefined) ? QUIET_MS : NO_NETWORK_QUIET_MS;
    if (traffic || this.#expects === 'more') return EXPECTING_QUIET_MS;
    return this.#tools.length ? NO_NETWORK_EXPECTING_QUIET_MS : MAX_SETTLING_MS;
  }

  #limitMs(activity: PageActivity): number {
    if (activity.isHeld) return MAX_HOLD_MS;
    const { isFetching, fetchedAt } = requestsIn(activity);
    const { toolless, isRestless } = this.#step ?? {};
    const isBusyLoading = isFetching || fetchedAt !== undefined || activity.traffic?.isLoading || activity.leftAt;
    if (this.#step && !isBusyLoading && (toolless === 'site' || !this.#expects))
      return isRestless ? MAX_RESTLESS_MS : MAX_ANIMATING_MS;
    const hasCallFetched = this.#frame && (isFetching || fetchedAt !== undefined);
    return this.#expects || hasCallFetched ? MAX_SETTLING_MS : MAX_ANIMATING_MS;
  }
}

/** By the browser's account where there is one, and otherwise by the page's own. */
function requestsIn({
  traffic,
  requestedAt,
  fetchedAt,
}: PageActivity): Pick<NetworkActivity, 'isFetching' | 'fetchedAt'> {
  return traffic ?? { isFetching: requestedAt !== undefined, fetchedAt };
}

function addressesOf(page: Page, frame: Frame | undefined): string {
  return `${page.url} ${frame?.url}`;
}

/** Whether `tools` has one that `than` lacks. */
function hasOthers(tools: readonly RegisteredTool[], than: readonly RegisteredTool[]): boolean {
  if (tools === than) return false;
  const refs = new Set(than.map(({ ref }) => ref));
  return tools.some(({ ref }) => !refs.has(ref));
}
