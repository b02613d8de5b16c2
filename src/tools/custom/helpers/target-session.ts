import { PagewireError } from '../../../core/errors.js';
import type { RawTargetSession, SendCdpCommand } from '../../../core/raw-cdp-driver.js';
import { isBlankUrl } from '../../../core/url-policy.js';
import { urlDenial } from './allowed-urls.js';
import type { CdpEventBuffer } from './events.js';
import type { TabLease } from './tab-lease.js';
import { type HelperProgress, waitForReply } from './waiting.js';

const SESSION_ID_PREFIX = 'session:';

/** The id by which a custom tool knows a target's session. It is not CDP's, so a session can be named before it is opened. */
export function sessionIdOf(targetId: string): string {
  return SESSION_ID_PREFIX + targetId;
}

/** The inverse of `sessionIdOf`. Throws for an id that it did not make. */
export function targetIdOfSession(sessionId: string): string {
  if (sessionId.startsWith(SESSION_ID_PREFIX)) return sessionId.slice(SESSION_ID_PREFIX.length);
  throw new Error('That is no session of this call. Take one from switchTab, matches or Target.attachToTarget.');
}

/** A custom tool's script threw in the page. The message is the page's own. */
export class PageScriptError extends Error {}

/** A custom tool's CDP session of a tab or a frame, which passes commands and events only while its URL is allowed. */
export class TargetSession {
  readonly lease: TabLease;
  readonly isNetworkIdle: RawTargetSession['isNetworkIdle'];
  readonly #targetId: string;
  readonly #raw: RawTargetSession;
  readonly #progress: HelperProgress;

  constructor(
    targetId: string,
    raw: RawTargetSession,
    lease: TabLease,
    { progress, events }: { progress: HelperProgress; events: CdpEventBuffer },
  ) {
    this.lease = lease;
    this.isNetworkIdle = raw.isNetworkIdle;
    this.#targetId = targetId;
    this.#raw = raw;
    this.#progress = progress;
    const sessionId = sessionIdOf(targetId);
    raw.onEvent((event) => {
      if (!this.#denial()) events.add({ ...event, sessionId, time: Date.now() });
    });
  }

  readonly assertAllowed = (): void => {
    const denial = this.#denial();
    if (denial) throw denial;
  };

  /** Checks the URL before and after `work`, so that nothing is returned from a document that is not allowed. */
  async whileAllowed<Value>(work: () => Promise<Value>): Promise<Value> {
    this.assertAllowed();
    return work().finally(this.assertAllowed);
  }

  /** `whileAllowed` for work that errors report as the CDP command `method`, within a command's time limit. */
  runAsCommand<Reply>(method: string, work: () => Promise<Reply>): Promise<Reply> {
    return this.whileAllowed(() => waitForReply(this.#progress, method, work));
  }

  readonly send: SendCdpCommand = (method, params) => this.runAsCommand(method, () => this.#raw.send(method, params));

  /** The value of an expression in the main world. */
  async evaluate(expression: string): Promise<unknown> {
    const result = await this.runAsCommand('Runtime.evaluate', () => this.#raw.evaluate(expression));
    if ('exception' in result) throw new PageScriptError(result.exception);
    return result.value;
  }

  #denial(): PagewireError | undefined {
    const denial = this.lease.denial(this.#targetId);
    const frame = this.lease.driver.frame(this.#targetId);
    if (denial || !frame || frame.parentId || !isBlankUrl(frame.facts.url)) return denial;
    // A blank tab has the origin of the document that opened it, which may be a file, and can reach into it.
    const origin = this.#raw.origin();
    if (origin === undefined) return new PagewireError('unavailable', 'That tab gives no answer yet. Try again.');
    return /^\w/.test(origin) ? urlDenial(this.#progress, `${origin}/`) : undefined;
  }
}
