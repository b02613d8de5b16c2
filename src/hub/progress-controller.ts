import { outcomeUnknownError, PagewireError } from '../core/errors.js';
import type { CallPermissions, CallStatus, Progress } from '../core/progress.js';

/** @internal */
export interface ProgressOptions extends Pick<Progress, 'onLateOutcome'> {
  timeoutMs: number;
  /** The caller's signal. */
  signal: AbortSignal;
  permissions: CallPermissions;
}

/** @internal Makes the `Progress` of one call and runs its timeout, which starts when this is constructed. */
export class ProgressController {
  readonly progress: Progress;
  /** How far the call has got. It no longer changes once the call has timed out or been canceled. */
  status: CallStatus | undefined;
  readonly #timeoutMs: number;
  readonly #callerSignal: AbortSignal;
  readonly #aborter = new AbortController();
  readonly #abort = (): void => this.#aborter.abort();
  #timer: ReturnType<typeof setTimeout>;
  #deadline: number;
  /** The time that was left when the clock was paused. Set only during a pause. */
  #pausedLeftMs: number | undefined;
  #hasEnded = false;

  constructor({ timeoutMs, signal, permissions, onLateOutcome }: ProgressOptions) {
    this.#timeoutMs = timeoutMs;
    this.#callerSignal = signal;
    this.#deadline = performance.now() + timeoutMs;
    this.#timer = setTimeout(this.#abort, timeoutMs);
    if (signal.aborted) this.#abort();
    signal.addEventListener('abort', this.#abort);
    this.progress = {
      signal: this.#aborter.signal,
      timeLeftMs: () => this.#pausedLeftMs ?? this.#deadline - performance.now(),
      permissions,
      notes: [],
      setStatus: (status) => {
        if (!this.#aborter.signal.aborted) this.status = status;
      },
      onLateOutcome,
    };
  }

  get hasTimedOut(): boolean {
    return this.#aborter.signal.aborted && !this.#callerSignal.aborted;
  }

  /** How long the call has run, without its pauses. */
  get elapsedMs(): number {
    return this.#timeoutMs - this.progress.timeLeftMs();
  }

  /** Stops the clock while `work` runs, since the time that a person takes to answer is not the tool's. */
  async pauseDuring<Value>(work: () => Promise<Value>): Promise<Value> {
    const leftMs = this.progress.timeLeftMs();
    this.#pausedLeftMs = leftMs;
    clearTimeout(this.#timer);
    try {
      return await work();
    } finally {
      this.#pausedLeftMs = undefined;
      this.#deadline = performance.now() + leftMs;
      clearTimeout(this.#timer);
      if (leftMs <= 0) this.#abort();
      else if (!this.#hasEnded) this.#timer = setTimeout(this.#abort, leftMs);
    }
  }

  /** The error of a call that has timed out. It says whether the call was sent, and which of its steps ran. */
  timeoutError(): PagewireError {
    const limit = `time limit of ${this.#timeoutMs / 1000} s`;
    if (!this.status) return outcomeUnknownError(`The tool gave no answer within the ${limit}`);
    const code = 'waitsFor' in this.status ? 'unavailable' : 'outcome_unknown';
    return new PagewireError(code, `The ${limit} was reached ${describeCallStatus(this.status)}`);
  }

  end(): void {
    this.#hasEnded = true;
    clearTimeout(this.#timer);
    this.#callerSignal.removeEventListener('abort', this.#abort);
  }
}

/** @internal How far a call had got, in words that follow "The call was canceled". */
export function describeCallStatus(status: CallStatus): string {
  return 'waitsFor' in status ? `while the call waited for ${status.waitsFor}, so it did not run.` : status.stage;
}
