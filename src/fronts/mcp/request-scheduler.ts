import type { JSONRPCRequest } from '@modelcontextprotocol/server';
import { sleep } from '../../util/waiting.js';

/** Its requests whose answers may be on their way. So many of the largest size fit in the backlog. */
export const MAX_FRESH_REQUESTS = 56;

export interface RequestSchedulerOptions {
  start(request: JSONRPCRequest): void;
  /** Whether the client has answers to read first. */
  isBackedUp(): boolean;
  /** Resolves once the results that pages have ready are here. */
  catchUp(): Promise<unknown>;
}

/** Lets a request reach its page, and a result become an answer. */
const TRANSIT_MS = 25;

/**
 * Starts a client's requests in order, at the pace at which it takes their answers. An answer's size is known only
 * once it is there, so a burst is started a part at a time.
 */
export class RequestScheduler {
  /** The bytes of the requests that have not started. */
  size = 0;
  readonly #waiting = new Set<{ request: JSONRPCRequest; size: number }>();
  /** Those whose answers may be on their way. One that waits for its tool or a person must not keep others waiting. */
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
    // The other answers that are ready count first.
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
