import { POLL_INTERVAL_MS } from '../../../automation/polling.js';
import { DriverError } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import { CdpError } from '../../../drivers/cdp/connection.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { runUnlessAborted, SET_TIMEOUT_LIMIT_MS, sleep } from '../../../util/waiting.js';

/** One command that a custom tool sends to the browser. */
export const MAX_HELPER_COMMAND_MS = 30_000;

/** A wait ends this long before the call's time is up, so that the tool can still give its own answer. */
const MARGIN_MS = 500;
/** Even a wait of no length looks once. */
const FIRST_LOOK_MS = 1000;

/** The waits of one call. Each rejects as soon as the call has ended. */
export class Clock {
  readonly #progress: Progress;
  readonly #awaitsPerson: () => boolean;

  constructor(progress: Progress, awaitsPerson: () => boolean) {
    this.#progress = progress;
    this.#awaitsPerson = awaitsPerson;
  }

  /** As much of `ms` as there is time for. */
  allow(ms: number): number {
    return Math.max(0, Math.min(ms, this.#progress.timeLeftMs() - MARGIN_MS, SET_TIMEOUT_LIMIT_MS));
  }

  /** Gives nothing if `work` takes longer. The wait begins anew after a dialog, whose time is the person's. */
  async within<Value>(ms: number, work: Promise<Value>): Promise<{ value: Value } | undefined> {
    const { signal } = this.#progress;
    let giveUp!: (nothing: undefined) => void;
    const answer = new Promise<{ value: Value } | undefined>((resolve, reject) => {
      giveUp = resolve;
      work.then((value) => resolve({ value }), reject);
    });
    // After an abort, nobody else hears of its failure.
    answer.catch(ignore());
    const done = runUnlessAborted(signal, () => answer);
    try {
      for (;;) {
        let result = await withTimeout(Math.max(this.allow(ms), 1), done);
        const wasAsked = this.#awaitsPerson();
        while (!result && !signal.aborted && this.#awaitsPerson()) result = await withTimeout(POLL_INTERVAL_MS, done);
        signal.throwIfAborted();
        if (result || !wasAsked) return result;
      }
    } finally {
      giveUp(undefined);
    }
  }

  async sleep(ms: number): Promise<void> {
    await this.within(ms, new Promise(() => {}));
  }

  /** Looks until it holds. A document that goes during a look is no answer either way. */
  async until(ms: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
    const look = async (): Promise<boolean> => {
      try {
        return await holds();
      } catch (error) {
        if (error instanceof DriverError) return false;
        throw error;
      }
    };
    const giveUpAt = performance.now() + ms;
    for (let patience = Math.max(ms, FIRST_LOOK_MS); patience > 0; ) {
      const began = performance.now();
      if ((await this.within(patience, look()))?.value) return true;
      // A large page gets as much time for itself as a look takes.
      const rest = Math.max(POLL_INTERVAL_MS, Math.min(performance.now() - began, 5 * POLL_INTERVAL_MS));
      await sleep(this.allow(Math.min(rest, giveUpAt - performance.now())));
      this.#progress.signal.throwIfAborted();
      patience = this.allow(giveUpAt - performance.now());
    }
    return false;
  }

  /** Waits for the browser's reply. Tools look for these words in a failure. */
  async reply<Reply>(method: string, send: () => Promise<Reply>): Promise<Reply> {
    this.#progress.signal.throwIfAborted();
    const ms = Math.round(this.allow(MAX_HELPER_COMMAND_MS));
    if (!ms) throw new CdpError(`CDP ${method} could not run: the call's time is up`);
    const reply = await this.within(MAX_HELPER_COMMAND_MS, send()).catch((error) => {
      if (!(error instanceof CdpError)) throw error;
      const { message, code } = error;
      throw new CdpError(
        `CDP ${method} failed: ${code ? message : `Inspected target navigated or closed. ${message}`} (code ${code ?? -32000})`,
      );
    });
    if (!reply) throw new CdpError(`CDP ${method} timed out after ${ms}ms`);
    return reply.value;
  }
}
