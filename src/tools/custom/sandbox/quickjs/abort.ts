type Listener = (event: { type: string; target: AbortSignal }) => void;

/** A minimal `DOMException` for the sandbox, where QuickJS has none. */
export class DOMException extends Error {
  constructor(message?: string, name = 'Error') {
    super(message);
    this.name = name;
  }
}

const abort = Symbol();

/** A minimal `AbortSignal` for the sandbox, where QuickJS has none. */
export class AbortSignal {
  aborted = false;
  reason: unknown;
  onabort: Listener | null = null;
  readonly #listeners = new Set<Listener>();

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    signal[abort](reason);
    return signal;
  }

  static timeout(ms: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(() => signal[abort](new DOMException('The operation timed out.', 'TimeoutError')), ms);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const each of signals) {
      if (each.aborted) signal[abort](each.reason);
      each.addEventListener('abort', () => signal[abort](each.reason));
    }
    return signal;
  }

  addEventListener(type: string, listener: Listener): void {
    if (type === 'abort') this.#listeners.add(listener);
  }

  removeEventListener(type: string, listener: Listener): void {
    if (type === 'abort') this.#listeners.delete(listener);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  [abort](reason: unknown = new DOMException('This operation was aborted', 'AbortError')): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of [this.onabort, ...this.#listeners]) listener?.call(this, { type: 'abort', target: this });
  }
}

/** A minimal `AbortController` for the sandbox, where QuickJS has none. */
export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    this.signal[abort](reason);
  }
}
