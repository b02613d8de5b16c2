import {
  LOAD_TIMEOUTS_MS,
  MAX_SETTLING_MS,
  MAX_STALL_MS,
  mergeSignalsSince,
  type PageActivity,
} from '../../core/activity.js';
import { outcomeUnknownError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { MAX_PAGE_BUSY_MS } from '../../core/page.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { LostCallError } from '../../protocol/connect.js';
import { debuggingOffError, type ExtensionServices, type ExtensionTabInfo } from '../../protocol/extension-link.js';
import { outcomeAfterNavigation } from '../../protocol/navigated-call.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { runUnlessAborted, sleep, waitForValue } from '../../util/waiting.js';
import { ERROR_PAGE_HINT } from '../empty-tool-source.js';
import type { ExtensionDocument } from './document.js';
import { TabDebugger, type TabHost } from './tab-debugger.js';
import { type FrameEntry, TabDocuments, TOP_FRAME_ID } from './tab-documents.js';

/** How long it may take from a page's request to navigate until the browser reports the tab as loading. */
const GAP_MS = 500;
const POLL_MS = 20;
const SANDBOXED = "The page's Content-Security-Policy puts it in a sandbox, where it has no origin to allow.";
const UNSHARED =
  'The tab has closed or crashed, or has gone to a site that the person has not allowed in the extension';

/** A tab of the person's browser, for as long as it shows allowed sites. */
export class ExtensionTab {
  readonly page: Page;
  readonly documents: TabDocuments;
  readonly tabDebugger: TabDebugger;
  facts: ExtensionTabInfo;
  isShared = true;
  /** When it was last used, which ranks it among the tabs that have the same tool. */
  usedAt = 0;
  shows: Awaited<ReturnType<ExtensionServices['probe']>> = 'page';
  readonly #host: TabHost;

  constructor(host: TabHost, facts: ExtensionTabInfo, place: Pick<Page, 'windowId' | 'openerId' | 'formerId'>) {
    const { tabId, url, title } = facts;
    this.#host = host;
    this.facts = facts;
    this.page = host.directory.addPage({
      kind: 'extension',
      ...place,
      url: withoutCredentials(url),
      title,
      canSubmit: true,
      activity: (since) => this.#activity(since),
      refresh: () => this.#refresh(),
      debuggingDenial: () => (host.choices().mayDebug ? undefined : debuggingOffError()),
      requestLog: () => this.tabDebugger.requests,
      close: async () => (await host.link()).request('close', [tabId]),
    });
    this.documents = new TabDocuments(host.directory, this.page, this.#call.bind(this));
    this.tabDebugger = new TabDebugger(host, this.page, tabId);
    this.applyChoices();
  }

  applyChoices(): void {
    const withDriver: Page['withDriver'] = (progress, work) => this.tabDebugger.run(progress, work);
    this.page.withDriver = this.#host.choices().pageAccess === 'none' ? undefined : withDriver;
  }

  update(facts: ExtensionTabInfo, windowId: number): void {
    const [last, top] = [this.facts, this.documents.get(TOP_FRAME_ID)];
    this.facts = facts;
    if (facts.isLoading || facts.url !== last.url) {
      this.shows = 'page';
      this.documents.setMissingTopHint(undefined);
    }
    // A document reports its new URL before its call's result, and so before the browser does. It reports no new title.
    const url = top?.state === 'linked' ? top.facts.url : facts.url;
    if (top && facts.title !== last.title) top.title = facts.title;
    this.#host.directory.updatePage(this.page, {
      windowId,
      url: withoutCredentials(url),
      title: top?.title ?? facts.title,
    });
  }

  end(): void {
    this.isShared = false;
    this.documents.removeWhere(() => true);
    this.#host.directory.removePage(this.page);
  }

  /** Resolves when it has loaded, or has been slow for long enough, and its tools are listed. */
  async waitForLoad(signal: AbortSignal): Promise<void> {
    const giveUpAt = performance.now() + LOAD_TIMEOUTS_MS.total;
    // Without CDP no bytes can be seen, so progress is a new document, or another script to wait for.
    let progress = {
      top: this.documents.get(TOP_FRAME_ID),
      awaits: undefined as string | undefined,
      at: performance.now(),
    };
    while (this.isShared && !signal.aborted && this.facts.isLoading) {
      const [top, now] = [this.documents.get(TOP_FRAME_ID), performance.now()];
      const awaits = top?.activitySignals()?.awaits;
      if (top !== progress.top || awaits !== progress.awaits) progress = { top, awaits, at: now };
      if (
        now >=
        Math.min(top?.parsedAt ? top.parsedAt + LOAD_TIMEOUTS_MS.afterParsing : progress.at + MAX_STALL_MS, giveUpAt)
      )
        break;
      await sleep(POLL_MS);
      await Promise.all([this.#pollTabState(), top?.parsedAt ?? top?.refresh()]);
    }
    await runUnlessAborted(signal, () => this.#refresh());
  }

  #activity(since: number): PageActivity | undefined {
    const top = this.documents.get(TOP_FRAME_ID);
    const seen = this.tabDebugger.activity(since);
    if (top?.state === 'frozen' || top?.state === 'away' || !seen) return undefined;
    const signals = this.documents.all().flatMap((document) => document.activitySignals() ?? []);
    if (!top && !this.facts.isLoading) return undefined;
    return {
      ...mergeSignalsSince(since, [...signals, { isHeld: !top || this.documents.isHoldingBack }]),
      awaits: top?.activitySignals()?.awaits,
      ...seen,
    };
  }

  async #refresh(): Promise<void> {
    const { documents } = this;
    // The debugger may report a navigation before the documents do, since their messages take another route.
    if (this.tabDebugger.isAttached) await this.#pollTabState();
    const refreshAll = (): Promise<unknown> => Promise.all(documents.all().map((document) => document.refresh()));
    const top = documents.get(TOP_FRAME_ID);
    await refreshAll();
    if (top && top === documents.get(TOP_FRAME_ID)) return;
    if (!documents.get(TOP_FRAME_ID)) await this.#awaitTop();
    await refreshAll();
  }

  /** Waits for the top document to connect to the extension. A busy page does so late, and an error page never. */
  async #awaitTop(): Promise<void> {
    const { documents, facts } = this;
    if (facts.isFrozen || facts.isLoading || this.shows !== 'page') return;
    const probe = async (): Promise<void> => {
      const shows = await (await this.#host.link()).request('probe', [facts.tabId]);
      if (documents.get(TOP_FRAME_ID) || shows === 'page' || this.facts.isLoading || this.facts.url !== facts.url)
        return;
      this.shows = shows;
      documents.setMissingTopHint(shows === 'sandboxed' ? SANDBOXED : ERROR_PAGE_HINT);
    };
    const isKnown = (): unknown => !this.isShared || documents.get(TOP_FRAME_ID) || this.shows !== 'page';
    await Promise.race([probe().catch(ignore()), waitForValue(documents.onChange, isKnown, MAX_PAGE_BUSY_MS)]);
    await waitForValue(documents.onChange, isKnown, MAX_LISTING_MS);
  }

  async #pollTabState(): Promise<void> {
    const look = async (): Promise<void> => (await this.#host.link()).request('look', [this.facts.tabId]);
    await look().catch(ignore());
  }

  async #call(entry: FrameEntry, progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { document } = entry;
    const { signal } = progress;
    const [began, top, tools] = [performance.now(), this.documents.get(TOP_FRAME_ID), document.tools()];
    const call = (): Promise<Outcome> => document.call(progress, name, input);
    const answer = await this.tabDebugger.trackExternalCall(document.facts.origin, progress, call).catch((error) => {
      if (error instanceof LostCallError && document.state === 'gone') return error;
      throw error;
    });
    const isLost = answer instanceof LostCallError;
    if (!isLost && !document.hasNavigatedSince(began)) return answer;

    const arrived = await this.#waitForNextDocument(entry, top, signal);
    const next = this.isShared ? this.page : await this.#host.waitForTabReturn(this.facts.tabId, signal);
    if (!next && isLost && !answer.hasNavigated) throw outcomeUnknownError(UNSHARED);
    if (!next) {
      // After the notes of any dialogs, which came first.
      progress.notes.push(`${UNSHARED}.`);
      return isLost ? { status: 'completed' } : answer;
    }
    const isForm = tools.find((tool) => tool.name === name)?.via === 'form';
    const hasArrived = arrived || next !== this.page || this.shows !== 'page';
    const arrival = {
      url: arrived?.facts.url ?? next.url,
      isSameOrigin: arrived?.facts.origin === document.facts.origin,
      linkedData: () => arrived?.linkedData(),
    };
    return outcomeAfterNavigation(answer, isForm, hasArrived ? arrival : undefined);
  }

  /** Waits for the document that replaces a call's. Gives nothing after a download, or where the frame was removed. */
  async #waitForNextDocument(
    { document, frameId }: FrameEntry,
    top: ExtensionDocument | undefined,
    signal: AbortSignal,
  ): Promise<ExtensionDocument | undefined> {
    const { documents } = this;
    const began = performance.now();
    const successor = (): ExtensionDocument | undefined => {
      const next = documents.get(TOP_FRAME_ID) === top ? documents.get(frameId) : documents.get(TOP_FRAME_ID);
      return next === document ? undefined : next;
    };
    // The browser does not say whether a frame is loading.
    const timeoutMs = frameId !== TOP_FRAME_ID && document.state !== 'gone' ? MAX_SETTLING_MS : GAP_MS;
    for (let busyAt = began; this.isShared && !signal.aborted && !successor(); await sleep(POLL_MS)) {
      await this.#pollTabState();
      const now = performance.now();
      if (this.facts.isLoading) busyAt = now;
      if (now - busyAt > timeoutMs || now - began > LOAD_TIMEOUTS_MS.total) break;
    }
    if (successor() || !documents.get(TOP_FRAME_ID)) await this.waitForLoad(signal);
    return successor();
  }
}
