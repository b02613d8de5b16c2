import type { JSONRPCRequest } from '@modelcontextprotocol/server';
import { sleep } from '../../util/waiting.js';

/**
 * How many stdio requests may have answers on their way. This many of the largest answers fit in `MAX_BACKLOG_SIZE`.
 */
export const MAX_FRESH_REQUESTS = 56;

/** How a `RequestScheduler` starts requests, and learns when to hold them back. */
export interface RequestSchedulerOptions {
  start(request: JSONRPCRequest): void;
  /** Whether the client has answers to read first. */
  isBackedUp(): boolean;
  /** Resolves once the results that pages have ready are here. */
  catchUp(): Promise<unknown>;
}

/** Time for a request to reach its page, or for a result to become an answer. */
const TRANSIT_MS = 25;

/**
 * Starts a stdio client's requests in order, no faster than the client reads their answers. An answer's size is unknown
 * until it arrives, so a burst of requests is started in batches.
 */
export class RequestScheduler {
  /** The bytes of the requests that have not started. */
  size = 0;
  readonly #waiting = new Set<{ request: JSONRPCRequest; size: number }>();
  /**
   * Ids of recently started requests. One that waits long for its tool or a person is dropped, so as not to block
   * others.
   */
  readonly #fresh = new Set<unknown>();
  readonly #options: RequestSchedulerOptions;
  #isCatchingUp = false;

  constructor(options: RequestSchedulerOptions) {
    this.#options = options;
  }

  add(request: JSONRPCRequest, size: number): void {
    this.#waiting.add({ request, size });
    this.size += size;
    this.startWaiting();
  }

  /** A request that is canceled before its start never runs. */
  cancel(id: unknown): void {
    for (const each of this.#waiting) if (each.request.id === id && this.#waiting.delete(each)) this.size -= each.size;
    this.answered(id);
  }

  answered(id: unknown): void {
    // Waits a tick, so that the other answers that are ready count toward the backlog first.
    if (this.#fresh.delete(id) && this.#waiting.size) process.nextTick(() => this.startWaiting());
  }

  startWaiting(): void {
    for (const next of this.#waiting) {
      if (this.#options.isBackedUp() || this.#fresh.size >= MAX_FRESH_REQUESTS) break;
      this.#waiting.delete(next);
      this.size -= next.size;
      this.#fresh.add(next.request.id);
      this.#options.start(next.request);
    }
    if (this.#waiting.size && this.#fresh.size && !this.#isCatchingUp) void this.#releaseSlowRequests();
  }

  close(): void {
    this.#waiting.clear();
  }

  async #releaseSlowRequests(): Promise<void> {
    const begun = [...this.#fresh];
    this.#isCatchingUp = true;
    await sleep(TRANSIT_MS);
    if (this.#waiting.size) await this.#options.catchUp();
    await sleep(TRANSIT_MS);
    this.#isCatchingUp = false;
    for (const id of begun) this.#fresh.delete(id);
    this.startWaiting();
  }
}
