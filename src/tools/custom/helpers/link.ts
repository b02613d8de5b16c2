import type { Protocol } from 'devtools-protocol';
import { PagewireError } from '../../../core/errors.js';
import type { CdpSession } from '../../../drivers/cdp/connection.js';
import { isBlank, refusalOf } from './bounds.js';
import type { Clock } from './clock.js';
import type { Events } from './events.js';
import type { Seat } from './seat.js';
import { Traffic } from './traffic.js';

const SESSION = 'session:';
const DOMAINS = ['Page', 'DOM', 'Runtime', 'Network'] as const;
/** A busy page enables them late, and a tool may want to lead it away. */
const ENABLING_MS = 5000;

/** A tool knows a session by its target, so that one can be named before it is needed. */
export function sessionIdOf(targetId: string): string {
  return SESSION + targetId;
}

export function targetOfSession(sessionId: string): string {
  if (sessionId.startsWith(SESSION)) return sessionId.slice(SESSION.length);
  throw new Error('That is no session of this call. Take one from switchTab, matches or Target.attachToTarget.');
}

/** A call's own session of a tab, or of a frame in another process. What the tool sets up in it goes with it. */
export class Link {
  readonly seat: Seat;
  readonly traffic: Traffic;
  readonly #targetId: string;
  readonly #session: CdpSession;
  readonly #clock: Clock;
  /** Of the document, as the page's process knows it. */
  #origin: string | undefined;

  constructor(targetId: string, session: CdpSession, seat: Seat, clock: Clock, events: Events) {
    this.#targetId = targetId;
    this.#session = session;
    this.seat = seat;
    this.#clock = clock;
    this.traffic = new Traffic(session);
    session.on('Runtime.executionContextCreated', ({ context: { origin, auxData } }) => {
      if (auxData?.isDefault && auxData.frameId === targetId) this.#origin = origin;
    });
    const sessionId = sessionIdOf(targetId);
    session.events.add((event) => {
      if (!this.#refusal()) events.add({ ...event, sessionId, time: Date.now() });
    });
  }

  async enable(): Promise<void> {
    await this.#clock.within(
      ENABLING_MS,
      Promise.all(DOMAINS.map((name) => this.#session.sendMayFail(`${name}.enable`))),
    );
  }

  readonly assertInBounds = (): void => {
    const refusal = this.#refusal();
    if (refusal) throw refusal;
  };

  /** What was learned while the document came to be out of bounds is withheld. */
  async withinBounds<Value>(work: () => Promise<Value>): Promise<Value> {
    this.assertInBounds();
    return work().finally(this.assertInBounds);
  }

  /** As a session's own, within the call's time and bounds. */
  readonly send: CdpSession['send'] = (method, params) =>
    this.withinBounds(() =>
      this.#clock.reply(method, () => {
        const reply = this.#session.send(method, params);
        return method.startsWith('Runtime.') ? this.seat.watchScript(this.#targetId, reply) : reply;
      }),
    );

  /** The value of an expression in the main world. */
  async evaluate(expression: string): Promise<unknown> {
    const reply = await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    if (reply.exceptionDetails) throw new PageError(descriptionOf(reply.exceptionDetails));
    return reply.result.value;
  }

  #refusal(): PagewireError | undefined {
    const { tab, view } = this.seat;
    const refusal = this.seat.refusal(this.#targetId);
    const frame = tab.frames.get(this.#targetId);
    if (refusal || !frame || frame.parentId || !isBlank(frame.facts.url)) return refusal;
    // An empty tab can reach into the document that opened it, which may be a file.
    if (this.#origin === undefined) return new PagewireError('unavailable', 'That tab gives no answer yet. Try again.');
    return /^\w/.test(this.#origin) ? refusalOf(view.progress, `${this.#origin}/`) : undefined;
  }
}

/** What a script threw in the page, in the page's words. */
export class PageError extends Error {}

export function descriptionOf({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception?.description ?? (exception && 'value' in exception ? `${text} ${exception.value}` : text);
}
