// The one way to match replies to requests, whatever carries them: the wire, CDP, a worker or a channel between tabs.

/** How to send one request, read its reply and cancel it. See `PendingRequests`. */
export interface OutgoingRequest<Reply, Result> {
  send(id: number): void;
  /** Runs as the reply arrives, before any later message is handled. What it throws fails the request. */
  read(reply: Reply): Result;
  /** Cancels the request, or limits its time. If it has aborted already, nothing is sent. */
  signal?: AbortSignal;
  /** Tells the other side that the reply is no longer wanted. */
  cancel?(id: number): void;
}

/** Numbers outgoing requests and matches replies to them. Each settles once: by its reply, a failure or its signal. */
export class PendingRequests<Reply> {
  readonly #waiting = new Map<unknown, { answer(reply: Reply): void; fail(cause: unknown): void }>();
  readonly #ids: { last: number };

  /** Instances that share a transport have to share `ids` too. */
  constructor(ids = { last: 0 }) {
    this.#ids = ids;
  }

  get size(): number {
    return this.#waiting.size;
  }

  send<Result>({ send, read, signal, cancel }: OutgoingRequest<Reply, Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++this.#ids.last;
      const forget = (): void => {
        this.#waiting.delete(id);
        signal?.removeEventListener('abort', onAbort);
      };
      const fail = (cause: unknown): void => {
        forget();
        reject(cause);
      };
      const onAbort = (): void => {
        fail(signal?.reason);
        cancel?.(id);
      };
      const answer = (reply: Reply): void => {
        forget();
        try {
          resolve(read(reply));
        } catch (cause) {
          reject(cause);
        }
      };
      this.#waiting.set(id, { answer, fail });
      signal?.addEventListener('abort', onAbort);
      try {
        send(id);
      } catch (cause) {
        fail(cause);
      }
    });
  }

  resolve(id: unknown, reply: Reply): void {
    this.#waiting.get(id)?.answer(reply);
  }

  reject(id: unknown, cause: unknown): void {
    this.#waiting.get(id)?.fail(cause);
  }

  rejectAll(causeOf: (id: unknown) => unknown): void {
    for (const [id, { fail }] of this.#waiting) fail(causeOf(id));
  }
}

/**
 * Tracks the incoming requests that are being handled, each with an abort signal, so that they can be canceled by id.
 */
export class RunningRequests {
  readonly #stops = new Map<unknown, AbortController>();

  get size(): number {
    return this.#stops.size;
  }

  has(id: unknown): boolean {
    return this.#stops.has(id);
  }

  async run<Result>(id: unknown, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const stop = new AbortController();
    this.#stops.set(id, stop);
    try {
      return await work(stop.signal);
    } finally {
      this.#stops.delete(id);
    }
  }

  cancel(id: unknown): void {
    this.#stops.get(id)?.abort();
  }

  cancelAll(): void {
    for (const stop of this.#stops.values()) stop.abort();
  }
}
