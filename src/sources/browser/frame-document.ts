import type { ActivitySignals } from '../../core/activity.js';
import { unknownToolError } from '../../core/errors.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome, Tool, ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { connectToolSource, LostCallError, type RemoteSource } from '../../protocol/connect.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { SHARED_LIST_BUDGET } from '../list-budget.js';
import type { DocumentChannel } from './document-channel.js';
import type { ObservedCall } from './native-call-observer.js';

export interface FrameDocumentOptions {
  channel: DocumentChannel;
  observeCall(name: string, input: JsonObject): ObservedCall;
  refreshChildren(): Promise<unknown>;
  onPageInfo(title: string, becameActive: boolean): void;
  /** Takes what the document claims to be a list of `ReportedError`s. */
  onErrors(claimed: unknown): void;
}

/** The tools of one document in a CDP tab: their list, kept current over its channel, and their calls. */
export class FrameDocument {
  readonly #options: FrameDocumentOptions;
  readonly #remote: RemoteSource;
  readonly #changes = createListeners();
  readonly #flushes = createListeners();
  #tools: readonly Tool[] = [];
  #byName = new Map<string, Tool>();
  /** What may explain an empty list. */
  #hints: string[] = [];
  #activations: unknown = 0;
  #calls = 0;
  /** Set while a new list waits for those of the child frames. */
  #listing: Promise<void> | undefined;

  readonly onChange = this.#changes.add;
  /** Fires once the task that began a navigation has ended, and all that it sent has arrived. */
  readonly onFlushed = this.#flushes.add;

  constructor(options: FrameDocumentOptions) {
    this.#options = options;
    this.#remote = connectToolSource(options.channel, {
      room: SHARED_LIST_BUDGET,
      onMessage: (message) => {
        if (message.type === 'page') this.#onPageMessage(message);
        else if (message.type === 'flushed') this.#flushes.emit();
        else if (message.type === 'errors') options.onErrors(message.errors);
      },
      onEnd: (fault) => fault && this.#hints.push(`The page broke the reader of its tools. ${fault}`),
    });
    this.#remote.onChange(() => this.#onToolsChange());
    options.channel.pending = () => this.#calls;
  }

  tools(): readonly Tool[] {
    return this.#tools;
  }

  faults(): readonly ToolListFault[] {
    const hints = this.#tools.length ? [] : this.#hints;
    return [...this.#remote.faults(), ...hints.map((text) => ({ kind: 'document' as const, text }))];
  }

  async call(progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const tool = this.#byName.get(name);
    if (!tool) throw unknownToolError(name);
    // Only these go through a registry's `executeTool`, which does not report why a call failed.
    const observed = tool.hintsLost || tool.via === 'form' ? this.#options.observeCall(name, input) : undefined;
    this.#calls++;
    try {
      const outcome = await this.#remote.callWithProgress(progress, name, input);
      if (this.#listing) await this.#listing;
      return (outcome.status === 'error' && (await observed?.outcome())) || outcome;
    } catch (error) {
      const lastOutcome = error instanceof LostCallError && (await observed?.outcomeBeforeUnload());
      if (lastOutcome) return lastOutcome;
      throw error;
    } finally {
      this.#calls--;
      observed?.stop();
    }
  }

  /** Brings the list up to this moment, unless the page is too busy to say. */
  async refresh(nativeCount?: number): Promise<void> {
    await this.#remote.refresh({ nativeCount });
    await this.#listing;
  }

  activitySignals(): ActivitySignals | undefined {
    return this.#remote.activitySignals();
  }

  linkedData(): Promise<unknown[] | undefined> {
    return this.#remote.linkedData();
  }

  /** The document may live on, in the back/forward cache or in a browser that pagewire leaves, so its reader is told to stop. */
  close(cause?: string): void {
    this.#remote.close(cause);
  }

  #onPageMessage({ title, activations, status, lacksApi }: JsonObject): void {
    this.#hints = [
      ...(typeof status === 'number' && status >= 400 ? [`The server answered HTTP ${status}.`] : []),
      ...(lacksApi ? ['This browser has no native WebMCP: update it, or start it with --enable-features=WebMCP.'] : []),
    ];
    this.#options.onPageInfo(typeof title === 'string' ? title : '', activations !== this.#activations);
    this.#activations = activations;
  }

  #onToolsChange(): void {
    const tools = this.#remote.tools();
    const show = (): void => {
      if (tools !== this.#remote.tools()) return;
      this.#listing = undefined;
      this.#tools = tools;
      this.#byName = new Map(tools.map((tool) => [tool.name, tool]));
      this.#changes.emit();
    };
    // A frame's tool has to be known before its parent's copy, or the copy would use up its name.
    if (tools.some(({ mirrored }) => mirrored))
      this.#listing = withTimeout(MAX_LISTING_MS, this.#options.refreshChildren()).then(show);
    else show();
  }
}
