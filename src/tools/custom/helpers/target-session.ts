import type { Protocol } from 'devtools-protocol';
import { PagewireError } from '../../../core/errors.js';
import { isBlankUrl } from '../../../core/url-policy.js';
import type { CdpSession } from '../../../drivers/cdp/connection.js';
import { NetworkManager } from '../../../drivers/cdp/network-manager.js';
import { urlDenial } from './allowed-urls.js';
import type { Clock } from './clock.js';
import type { CdpEventBuffer } from './events.js';
import type { TabLease } from './tab-lease.js';

const SESSION_ID_PREFIX = 'session:';
const DOMAINS = ['Page', 'DOM', 'Runtime', 'Network'] as const;
/** A busy page enables them late, and a tool may want to lead it away. */
const ENABLE_TIMEOUT_MS = 5000;

/** A tool knows a session by its target, so that one can be named before it is needed. */
export function sessionIdOf(targetId: string): string {
  return SESSION_ID_PREFIX + targetId;
}

export function targetIdOfSession(sessionId: string): string {
  if (sessionId.startsWith(SESSION_ID_PREFIX)) return sessionId.slice(SESSION_ID_PREFIX.length);
  throw new Error('That is no session of this call. Take one from switchTab, matches or Target.attachToTarget.');
}

/** A call's own session of a tab, or of a frame in another process. What the tool sets up in it goes with it. */
export class TargetSession {
  readonly lease: TabLease;
  readonly network = new NetworkManager();
  readonly #targetId: string;
  readonly #session: CdpSession;
  readonly #clock: Clock;
  /** Of the document, as the page's process knows it. */
  #origin: string | undefined;

  constructor(targetId: string, session: CdpSession, seat: TabLease, clock: Clock, events: CdpEventBuffer) {
    this.#targetId = targetId;
    this.#session = session;
    this.lease = seat;
    this.#clock = clock;
    this.network.watch(session);
    session.on('Runtime.executionContextCreated', ({ context: { origin, auxData } }) => {
      if (auxData?.isDefault && auxData.frameId === targetId) this.#origin = origin;
    });
    const sessionId = sessionIdOf(targetId);
    session.events.add((event) => {
      if (!this.#denial()) events.add({ ...event, sessionId, time: Date.now() });
    });
  }

  async enable(): Promise<void> {
    await this.#clock.within(
      ENABLE_TIMEOUT_MS,
      Promise.all(DOMAINS.map((name) => this.#session.sendMayFail(`${name}.enable`))),
    );
  }

  readonly assertAllowed = (): void => {
    const refusal = this.#denial();
    if (refusal) throw refusal;
  };

  /** What was learned while the document came to be out of bounds is withheld. */
  async whileAllowed<Value>(work: () => Promise<Value>): Promise<Value> {
    this.assertAllowed();
    return work().finally(this.assertAllowed);
  }

  /** As a session's own, within the call's time and bounds. */
  readonly send: CdpSession['send'] = (method, params) =>
    this.whileAllowed(() =>
      this.#clock.reply(method, () => {
        const reply = this.#session.send(method, params);
        return method.startsWith('Runtime.') ? this.lease.trackScript(this.#targetId, reply) : reply;
      }),
    );

  /** The value of an expression in the main world. */
  async evaluate(expression: string): Promise<unknown> {
    const reply = await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    if (reply.exceptionDetails) throw new PageScriptError(describeException(reply.exceptionDetails));
    return reply.result.value;
  }

  #denial(): PagewireError | undefined {
    const { tab, view } = this.lease;
    const refusal = this.lease.denial(this.#targetId);
    const frame = tab.frames.get(this.#targetId);
    if (refusal || !frame || frame.parentId || !isBlankUrl(frame.facts.url)) return refusal;
    // An empty tab can reach into the document that opened it, which may be a file.
    if (this.#origin === undefined) return new PagewireError('unavailable', 'That tab gives no answer yet. Try again.');
    return /^\w/.test(this.#origin) ? urlDenial(view.progress, `${this.#origin}/`) : undefined;
  }
}

/** What a script threw in the page, in the page's words. */
export class PageScriptError extends Error {}

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception?.description ?? (exception && 'value' in exception ? `${text} ${exception.value}` : text);
}
