import type { DriverFrame } from '../../core/driver-frame.js';
import type { EventsDriver } from '../../core/events-driver.js';
import type { PageMessage } from '../../core/live-region-script.js';
import { MAX_FRAME_BUSY_MS } from '../../core/page.js';
import type { PassedMessage } from '../../core/step-effects.js';
import { evictOldest } from '../../util/evict-oldest.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';

interface WatchedDocument {
  stop(): void;
  /** Whether its frame is shown, which a document can't tell. Absent until that matters. */
  isShown?: Promise<boolean>;
  messages: Map<string, { text: string; order: number }>;
}

/** How many documents are watched at a time, besides those that steps work in. */
const MAX_WATCHED_DOCUMENTS = 20;
const MAX_MESSAGES_PER_DOCUMENT = 100;

/** Collects the alerts, toasts and status messages that a page shows during one call's steps. */
export class PageMessages {
  readonly #context: AutomationContext;
  readonly #events: EventsDriver;
  readonly #documents = new Map<DriverFrame, WatchedDocument>();
  /** The documents that were there before the first step. The client knows what those showed. */
  #initial: Set<DriverFrame> | undefined;
  #lastOrder = 0;

  constructor(context: AutomationContext, events: EventsDriver) {
    this.#context = context;
    this.#events = events;
  }

  /** Begins to watch the documents that the tab has now. */
  includeNewDocuments(): void {
    const frames = this.#context.driver.frames();
    this.#initial ??= new Set(frames);
    const allowed = frames.filter((frame) => this.#context.canReach(frame) && frame.facts.url !== 'about:blank');
    for (const frame of allowed.slice(0, MAX_WATCHED_DOCUMENTS)) this.include(frame);
  }

  include(frame: DriverFrame): void {
    if (this.#documents.has(frame) || frame.isPdf) return;
    const includesPresent = !this.#initial?.has(frame);
    const watched: WatchedDocument = {
      messages: new Map(),
      stop: this.#events.watchMessages(frame, includesPresent, (message) => this.#onMessage(frame, watched, message)),
    };
    this.#documents.set(frame, watched);
  }

  /** Records that a step has found its target in this frame, which is therefore shown. */
  markShown(frame: DriverFrame): void {
    this.include(frame);
    const watched = this.#documents.get(frame);
    if (watched) watched.isShown = Promise.resolve(true);
  }

  async passed(): Promise<PassedMessage[]> {
    const { driver } = this.#context;
    const withMessages = [...this.#documents].filter(([, { messages }]) => messages.size);
    const byDocument = withMessages.map(async ([frame, { messages, isShown }]) => {
      const asking = this.#context.isCurrent(frame) && driver.callInjected(frame, 'shownMessageIds');
      const answers = Promise.all([isShown, asking]);
      const [isInSight, shownIds] = (await withTimeout(MAX_FRAME_BUSY_MS, answers).catch(ignore())) ?? [];
      const { origin } = frame.facts;
      const isForeign = origin !== driver.mainFrame()?.facts.origin;
      const gone = [...messages].filter(([id]) => isInSight && !(shownIds || []).includes(Number(id)));
      return gone.map(([, message]) => ({ ...message, ...(isForeign && { origin }) }));
    });
    return (await Promise.all(byDocument)).flat().sort((a, b) => a.order - b.order);
  }

  stop(): void {
    for (const [frame, { stop }] of this.#documents) {
      stop();
      if (this.#context.isCurrent(frame))
        void this.#context.driver.callInjected(frame, 'stopWatchingMessages').catch(ignore());
    }
  }

  #onMessage(frame: DriverFrame, watched: WatchedDocument, { id, text }: PageMessage): void {
    const { messages } = watched;
    if (!text) return void messages.delete(`${id}`);
    watched.isShown ??= this.#isShown(frame).catch(ignore(false));
    evictOldest(messages.set(`${id}`, { text, order: ++this.#lastOrder }), MAX_MESSAGES_PER_DOCUMENT);
  }

  /** A search reaches only the frames that are shown. */
  async #isShown(frame: DriverFrame): Promise<boolean> {
    const { driver } = this.#context;
    if (!frame.parentId || frame === driver.mainFrame()) return true;
    const shown = await this.#context.searchFrames((each) => driver.callInjected(each, 'isTextVisible', ''));
    return shown.some((each) => each.frame === frame);
  }
}
