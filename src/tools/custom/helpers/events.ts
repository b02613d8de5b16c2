import { MAX_SANDBOX_WAITS } from '../sandbox/protocol.js';
import { capToDeadline, type HelperProgress, waitWithin } from './waiting.js';

/** How many of its latest CDP events one call of a custom tool keeps for `drainEvents`. */
export const MAX_DRAINED_EVENTS = 500;
/** How many events are buffered for one `waitForEvent` of a custom tool until its predicate has seen them. */
export const MAX_AWAITED_EVENTS = 10_000;

/** A CDP event as a custom tool gets it from `waitForEvent` and `drainEvents`. */
export interface CdpEvent {
  method: string;
  params: unknown;
  /** Absent for an event of the browser's session. */
  sessionId?: string;
  time: number;
}

interface EventWait {
  method: string;
  sessionId: string | undefined;
  deadline: number;
  received: CdpEvent[];
  isOver?: boolean;
  wake?(): void;
}

/** Buffers the CDP events of one custom tool call, for `drainEvents` and `waitForEvent`. */
export class CdpEventBuffer {
  readonly #progress: HelperProgress;
  readonly #waits = new Map<unknown, EventWait>();
  #latest: CdpEvent[] = [];

  constructor(progress: HelperProgress) {
    this.#progress = progress;
  }

  add(event: CdpEvent): void {
    if (this.#latest.push(event) > MAX_DRAINED_EVENTS) this.#latest.shift();
    for (const { method, sessionId, received, wake } of this.#waits.values()) {
      if (method !== event.method || sessionId !== event.sessionId) continue;
      if (received.length < MAX_AWAITED_EVENTS) received.push(event);
      wake?.();
    }
  }

  drain(sessionId: string): CdpEvent[] {
    const drained = this.#latest.filter((event) => event.sessionId === sessionId);
    this.#latest = this.#latest.filter((event) => event.sessionId !== sessionId);
    return drained;
  }

  /** Buffers the matching events under this key until `endWait`. Returns false if the wait has begun already. */
  beginWait(key: unknown, method: string, sessionId: string | undefined, ms: number): boolean {
    if (this.#waits.has(key)) return false;
    if (this.#waits.size >= MAX_SANDBOX_WAITS) throw new Error(`At most ${MAX_SANDBOX_WAITS} waits run at once.`);
    this.#waits.set(key, { method, sessionId, deadline: performance.now() + ms, received: [] });
    return true;
  }

  /** The wait's events since the last poll, as soon as there are any. An empty list means that its time is up. */
  async next(key: unknown): Promise<CdpEvent[]> {
    const wait = this.#waits.get(key);
    if (!wait || wait.isOver) return [];
    const ms = capToDeadline(this.#progress, wait.deadline - performance.now());
    if (ms && !wait.received.length)
      await waitWithin(this.#progress, ms, new Promise<void>((wake) => Object.assign(wait, { wake })));
    // A stream of events that the tool's predicate rejects must not keep its wait going.
    wait.isOver = !ms;
    return wait.received.splice(0);
  }

  endWait(key: unknown): void {
    this.#waits.delete(key);
  }
}
