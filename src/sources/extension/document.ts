import type { ActivitySignals } from '../../core/activity.js';
import { PagewireError, unknownToolError } from '../../core/errors.js';
import type { Frame } from '../../core/frame.js';
import { type Progress, whileQueued } from '../../core/progress.js';
import type { Outcome, Tool, ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { connectToolSource, type RemoteSource } from '../../protocol/connect.js';
import { MAX_EXTENSION_WAIT_MS } from '../../protocol/extension-link.js';
import type { Channel } from '../../protocol/session.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import { webOriginOf } from '../../util/origin.js';
import { runUnlessAborted, waitForValue } from '../../util/waiting.js';
import { SHARED_LIST_BUDGET } from '../list-budget.js';

/** `away` is for a document whose connection has broken. Its tools stay listed, and so do a frozen one's. */
type State = 'linking' | 'linked' | 'away' | 'frozen' | 'gone';

const MAX_URL_OR_TITLE_LENGTH = 2048;
const UNFREEZE_ADVICE = 'Ask the person to bring that tab to the front';
const INJECTED_LATE_HINT =
  'The page had loaded before its site was allowed, and found no WebMCP. Ask the person to reload it.';

/** One document in the person's browser, with its tools and calls. It outlasts a broken connection to the extension. */
export class ExtensionDocument {
  readonly facts: Frame;
  state: State = 'linking';
  title: string | undefined;
  /** When it was first known to be parsed. */
  parsedAt: number | undefined;
  readonly #changes = createListeners();
  readonly #stateChanges = createListeners();
  #remote: RemoteSource | undefined;
  #tools: readonly Tool[] = [];
  #faults: readonly ToolListFault[] = [];
  #hints: string[] = [];
  /** When it last reported that it, or an ancestor, had begun to navigate during a call. */
  #navigatedAt = -1;
  #presenceCheck: Promise<void> = Promise.resolve();
  #nextPresenceCheck: Promise<void> | undefined;

  /** Fires when its tools change. */
  readonly onChange = this.#changes.add;
  /** Fires when its state, URL or title changes. */
  readonly onStateChange = this.#stateChanges.add;

  constructor(facts: Frame) {
    this.facts = facts;
  }

  tools(): readonly Tool[] {
    return this.#tools;
  }

  faults(): readonly ToolListFault[] {
    const hints = this.#tools.length ? [] : this.#hints;
    return [...this.#faults, ...hints.map((text) => ({ kind: 'document' as const, text }))];
  }

  activitySignals(): ActivitySignals | undefined {
    return this.state === 'linking' ? { isHeld: true } : this.#remote?.activitySignals();
  }

  hasNavigatedSince(moment: number): boolean {
    return Math.max(this.#navigatedAt, this.activitySignals()?.leftAt ?? -1) >= moment;
  }

  link(channel: Channel): void {
    if (this.facts.blocked) {
      this.#enter('linked');
      return;
    }
    const remote: RemoteSource = connectToolSource(channel, {
      room: SHARED_LIST_BUDGET,
      onMessage: (message) => this.#remote === remote && this.#receive(remote, message),
      onEnd: (fault) => {
        if (this.#remote !== remote) return;
        this.#remote = undefined;
        this.#hints = [`The page broke the reader of its tools. ${fault ?? ''}`.trim()];
        this.#list([], []);
      },
    });
    this.#remote = remote;
    this.#enter('linking');
  }

  /** Closes its channel. Its pending calls end as `outcome_unknown`. */
  end(state: 'away' | 'frozen' | 'gone'): void {
    const remote = this.#remote;
    this.#remote = undefined;
    this.#enter(state);
    const causes = {
      away: 'The connection to the extension was lost',
      frozen: `The browser froze the tab before the tool answered (${UNFREEZE_ADVICE.toLowerCase()})`,
      gone: 'The page left, or is no longer shared',
    };
    remote?.close(causes[state]);
  }

  /** A call that finds the link broken has not been sent, so it can wait for the next. */
  async call(progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { signal } = progress;
    if (this.state === 'away')
      await whileQueued(progress, 'the extension to connect again', () =>
        runUnlessAborted(signal, () => this.#whenNot('away', MAX_EXTENSION_WAIT_MS)),
      );
    if (signal.aborted) return { status: 'canceled' };
    if (this.#remote) return this.#remote.callWithProgress(progress, name, input);
    if (this.state === 'frozen')
      throw new PagewireError(
        'unavailable',
        `The tool was not called: the browser has frozen its tab. ${UNFREEZE_ADVICE}.`,
      );
    if (this.state !== 'away') throw unknownToolError(name);
    throw new PagewireError(
      'unavailable',
      'The tool was not called: the extension has lost the connection. Try again.',
    );
  }

  async refresh(): Promise<void> {
    await this.#remote?.refresh();
  }

  /**
   * Resolves once the document has answered a request that was sent after this call, has gone, or has proved too busy
   * to answer. Callers that come while a request is under way share the next one.
   */
  checkPresence(): Promise<void> {
    this.#nextPresenceCheck ??= this.#presenceCheck.then(async () => {
      this.#nextPresenceCheck = undefined;
      await this.#whenNot('away', MAX_EXTENSION_WAIT_MS);
      await this.refresh();
    });
    this.#presenceCheck = this.#nextPresenceCheck;
    return this.#presenceCheck;
  }

  /** Resolves once its first list has come, or after a moment if it is too busy. */
  waitForFirstList(): Promise<unknown> {
    return this.#whenNot('linking', MAX_LISTING_MS);
  }

  linkedData(): Promise<unknown[] | undefined> | undefined {
    return this.#remote?.linkedData();
  }

  #whenNot(state: State, ms: number): Promise<unknown> {
    return waitForValue(this.onStateChange, () => this.state !== state, ms);
  }

  #enter(state: State): void {
    this.state = state;
    this.#stateChanges.emit();
  }

  #receive(remote: RemoteSource, message: JsonObject): void {
    if (message.type === 'tools') this.#list(remote.tools(), remote.faults());
    if (message.type === 'leaving') this.#navigatedAt = performance.now();
    if (message.type === 'page') this.#describe(message);
  }

  #list(tools: readonly Tool[], faults: readonly ToolListFault[]): void {
    [this.#tools, this.#faults] = [tools, faults];
    this.#changes.emit();
    if (this.state !== 'linked') this.#enter('linked');
  }

  /** Takes what the page reports of itself. It can change its URL only within the origin that the browser gave. */
  #describe({ url, title, isParsed, status, isLate }: JsonObject): void {
    if (typeof url === 'string' && webOriginOf(url) === this.facts.origin)
      this.facts.url = url.slice(0, MAX_URL_OR_TITLE_LENGTH);
    if (typeof title === 'string') this.title = title.slice(0, MAX_URL_OR_TITLE_LENGTH);
    if (isParsed) this.parsedAt ??= performance.now();
    this.#hints = [
      ...(typeof status === 'number' && status >= 400 ? [`The server answered HTTP ${status}.`] : []),
      ...(isLate ? [INJECTED_LATE_HINT] : []),
    ];
    this.#stateChanges.emit();
  }
}
