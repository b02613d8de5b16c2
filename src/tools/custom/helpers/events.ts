import { MAX_UNREAD_EVENTS } from '../../../http/event-stream.js';
import { MAX_SANDBOX_WAITS } from '../sandbox/protocol.js';
import type { Clock } from './clock.js';

/** The latest events of one call of a custom tool, which `drainEvents` gives. */
export const MAX_DRAINED_EVENTS = 500;

export interface CdpEvent {
  method: string;
  params: unknown;
  /** Absent from the browser's own. */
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

/** What the sessions of one call have told. */
export class CdpEventBuffer {
  readonly #clock: Clock;
  readonly #waits = new Map<unknown, EventWait>();
  #latest: CdpEvent[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(event: CdpEvent): void {
    if (this.#latest.push(event) > MAX_DRAINED_EVENTS) this.#latest.shift();
    for (const { method, sessionId, received, wake } of this.#waits.values()) {
      if (method !== event.method || sessionId !== event.sessionId) continue;
      if (received.length < MAX_UNREAD_EVENTS) received.push(event);
      wake?.();
    }
  }

  drain(sessionId: string): CdpEvent[] {
    const drained = this.#latest.filter((event) => event.sessionId === sessionId);
    this.#latest = this.#latest.filter((event) => event.sessionId !== sessionId);
    return drained;
  }

  /** From now until `end`, such events are kept for this key. False for a wait that has begun already. */
  beginWait(key: unknown, method: string, sessionId: string | undefined, ms: number): boolean {
    if (this.#waits.has(key)) return false;
    if (this.#waits.size >= MAX_SANDBOX_WAITS) throw new Error(`At most ${MAX_SANDBOX_WAITS} waits run at once.`);
    this.#waits.set(key, { method, sessionId, deadline: performance.now() + ms, received: [] });
    return true;
  }

  /** Those since the last look, as soon as there are any. None means that the time is up. */
  async next(key: unknown): Promise<CdpEvent[]> {
    const wait = this.#waits.get(key);
    if (!wait || wait.isOver) return [];
    const ms = this.#clock.allow(wait.deadline - performance.now());
    if (ms && !wait.received.length)
      await this.#clock.within(ms, new Promise<void>((wake) => Object.assign(wait, { wake })));
    // A stream of events that the tool turns down must not keep its wait going.
    wait.isOver = !ms;
    return wait.received.splice(0);
  }

  endWait(key: unknown): void {
    this.#waits.delete(key);
  }
}
