import type { NetworkRequest } from '../../core/events-driver.js';
import type { PageDriver } from '../../core/page-driver.js';
import { ProcessObserver } from '../process-observer.js';

/** A request counts as one for more rows if it begins this soon after a scroll or a press, which pages debounce. */
const AFTER_INPUT_MS = 1000;
/** The same after the response to such a request, which may only say where the rows are. */
const AFTER_RESPONSE_MS = 100;
const MAX_TRACKED_REQUESTS = 1000;

/** Tracks the requests for data that may bring a list's next rows. */
export class ListRequests {
  /** When the latest of them ended. */
  endedAt = 0;
  /** How one of them failed since the last input, as in "got HTTP 500". */
  failure: string | undefined;
  readonly #observer: ProcessObserver;
  /** By id: when it began. */
  readonly #pending = new Map<string, number>();
  /** The addresses that were asked for since the last input, and those that the page asks for without any. */
  readonly #recent = new Set<string>();
  readonly #background = new Set<string>();
  #countsUntil = 0;

  constructor(driver: PageDriver) {
    this.#observer = new ProcessObserver(driver, () => ({
      onRequest: (request) => this.#noteRequest(request),
      onResponse: (id, status) => {
        if (status >= 400 && this.#pending.has(id)) this.failure = `got HTTP ${status}`;
      },
      onRequestFinished: (id) => this.#noteEnd(id),
      onRequestFailed: (id, { isCanceled, errorText }) => {
        if (!isCanceled && this.#pending.has(id)) this.failure ??= `failed with ${errorText}`;
        this.#noteEnd(id);
      },
    }));
  }

  /** Whether one that began in the last `ms` has not ended. */
  isPending(ms = Infinity): boolean {
    return [...this.#pending.values()].some((began) => performance.now() - began < ms);
  }

  /** Call this before the list is scrolled, or its control is pressed. */
  expect(): void {
    this.#observer.includeNewProcesses();
    this.#recent.clear();
    this.#countsUntil = performance.now() + AFTER_INPUT_MS;
  }

  /** New rows have come, so a request that has failed or is still open was not for them. */
  forget(): void {
    this.failure = undefined;
    this.#pending.clear();
  }

  stop(): void {
    this.#observer.stop();
  }

  #noteRequest({ requestId, kind, method, url }: NetworkRequest): void {
    if (kind !== 'data') return;
    // A page that polls asks for the same address again and again.
    const isPolling = method === 'GET' && (this.#recent.has(url) || this.#background.has(url));
    const counts = !isPolling && performance.now() < this.#countsUntil;
    const addresses = counts ? this.#recent : this.#background;
    if (addresses.size < MAX_TRACKED_REQUESTS) addresses.add(url);
    if (counts && this.#pending.size < MAX_TRACKED_REQUESTS) this.#pending.set(requestId, performance.now());
  }

  #noteEnd(requestId: string): void {
    if (!this.#pending.delete(requestId)) return;
    this.endedAt = performance.now();
    this.#countsUntil = Math.max(this.#countsUntil, this.endedAt + AFTER_RESPONSE_MS);
  }
}
