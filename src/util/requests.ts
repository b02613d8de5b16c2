// The one way to match replies to requests, whatever carries them: the wire, CDP, a worker or a channel between tabs.

export interface OutgoingRequest<Reply, Result> {
  send(id: number): void;
  /** Runs as the reply arrives, before any later message is handled. What it throws fails the request. */
  read(reply: Reply): Result;
  /** A time limit is a signal too. Once it has aborted, nothing is sent. */
  signal?: AbortSignal;
  /** Tells the other side that nobody waits any more. */
  cancel?(id: number): void;
}

/** The asking side. A request settles once: with its reply, with a failure, or with its signal's reason. */
export class PendingRequests<Reply> {
  readonly #waiting = new Map<unknown, { answer(reply: Reply): void; fail(cause: unknown): void }>();
  readonly #ids: { last: number };

  /** Those that share a carrier share their `ids`. */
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

/** The answering side: the work under way, each piece with the signal that its asker can abort. */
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
