import { parseReference, StepFailure } from '../../core/automation.js';
import type { ListScroll, ListView } from '../../core/collect-script.js';
import { MAX_COLLECT_MS, MAX_LIST_REQUEST_MS } from '../../core/collected.js';
import { DriverError } from '../../core/page-driver.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { type ElementHandle, findPart, waitUntilActionable } from '../locators/locator.js';
import { POLL_INTERVAL_MS } from '../polling.js';
import { ListRequests } from './list-requests.js';

/** The time that is left to the call for the rest of its answer, at most, and as a share of what it had. */
const RESERVE = { ms: 15_000, share: 0.4 };

/** Reads and scrolls the list of one `collect` step, and finds it again when the page draws it anew or is replaced. */
export class ListReader {
  readonly requests: ListRequests;
  /** When the step has to stop, so that its call can still answer. */
  readonly deadline: number;
  /** When the latest reading began. What the page does during a slow one is not in it. */
  readAt = 0;
  /** Why the list was not found at the last attempt. */
  lossMessage = 'The list has left the page.';
  readonly #context: AutomationContext;
  /** What finds the list again: its name, or a selector where the target stands for one element only. */
  readonly target: string | undefined;
  #part: ElementHandle;
  #place: string | undefined;

  /** Waits for the target as any step does. Call `requests.stop` at the end. */
  static async open(context: AutomationContext, target: string): Promise<ListReader> {
    const find = (): Promise<ElementHandle> => findPart(context, target);
    const { target: part } = await waitUntilActionable(context, { find }, async ({ frame, id }) =>
      (await context.call(frame, 'controlState', id)) === 'absent' ? { notActionable: 'hidden' as const } : true,
    );
    const { frame } = part;
    const id = (await context.call(frame, 'findListAround', part.id)) ?? part.id;
    if (id === part.id && parseReference(target) === undefined) return new ListReader(context, target, part);
    const selector = await context.call(frame, 'selectorOf', id);
    return new ListReader(context, selector ? `css=${selector}` : undefined, { frame, id });
  }

  private constructor(context: AutomationContext, target: string | undefined, part: ElementHandle) {
    const leftMs = context.progress.timeLeftMs();
    this.deadline = performance.now() + Math.min(MAX_COLLECT_MS, leftMs - Math.min(RESERVE.ms, RESERVE.share * leftMs));
    this.requests = new ListRequests(context.driver);
    this.#context = context;
    this.target = target;
    this.#part = part;
  }

  get isLate(): boolean {
    return performance.now() >= this.deadline;
  }

  /** The list once its requests have ended and its placeholders are filled, or as it is when that takes too long. */
  async read(): Promise<ListView | undefined> {
    const { requests } = this;
    for (const began = performance.now(); ; await this.pause()) {
      // A response that comes during the reading may not be in it.
      const wasPending = requests.isPending(MAX_LIST_REQUEST_MS);
      const view = await this.#readNow();
      const waitedMs = performance.now() - began;
      if (this.isLate || waitedMs > MAX_LIST_REQUEST_MS + MAX_TARGET_WAIT_MS) return view;
      if (wasPending || requests.isPending(MAX_LIST_REQUEST_MS)) continue;
      if (view && !view.isLoading) return view;
      if (performance.now() - Math.max(began, requests.endedAt) >= MAX_TARGET_WAIT_MS) return view;
    }
  }

  /** Scrolls, and lets the page draw. Returns whether anything moved. */
  async scroll(to: ListScroll): Promise<boolean> {
    const { frame } = this.#part;
    this.requests.expect();
    const hasMoved = await this.#context.call(frame, 'scrollList', to).catch(unlessDocumentGone);
    // Scroll events come with the first frame, and what frameworks render for them with the second.
    if (hasMoved) for (const _ of [1, 2]) await this.#context.nextAnimationFrame(frame);
    return Boolean(hasMoved);
  }

  async showsLoadingSign(): Promise<boolean> {
    return Boolean(await this.#context.call(this.#part.frame, 'showsLoadingSign').catch(unlessDocumentGone));
  }

  pause(ms = POLL_INTERVAL_MS): Promise<void> {
    return this.#context.waitForAnswer(() => sleep(ms));
  }

  /** Changes whenever the page replaces the first row's element, or the document. */
  drawingOf({ firstRowId }: ListView): readonly unknown[] {
    return [this.#part.frame, firstRowId];
  }

  async #readNow(): Promise<ListView | undefined> {
    this.readAt = performance.now();
    let view = await this.#readPart();
    // A page may keep the element that it has replaced, and hide it.
    if (!view?.rows.length && (await this.#findAgain())) view = await this.#readPart();
    this.#place ||= view?.rows.length ? view.place : '';
    return view;
  }

  async #readPart(): Promise<ListView | undefined> {
    const context = this.#context;
    const { frame, id } = this.#part;
    if (!context.isCurrent(frame) || !context.canReach(frame)) return undefined;
    return (await context.call(frame, 'readList', id, this.#place).catch(unlessDocumentGone)) ?? undefined;
  }

  async #findAgain(): Promise<boolean> {
    if (this.target === undefined) return false;
    try {
      this.#part = await findPart(this.#context, this.target);
      return true;
    } catch (error) {
      if (error instanceof StepFailure) this.lossMessage = `The list was not found again. ${error.message}`;
      else unlessDocumentGone(error);
      return false;
    }
  }
}

function unlessDocumentGone(error: unknown): undefined {
  if (!(error instanceof DriverError)) throw error;
}
