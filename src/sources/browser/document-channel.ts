import { MAX_CHANGES_PER_SECOND } from '../../core/tool-list.js';
import { CdpError, type CdpSession } from '../../drivers/cdp/connection.js';
import { callInMainWorld } from '../../drivers/cdp/main-world.js';
import { createBatchReader, PENDING_POLL_LIMIT, takeMessageBatch } from '../../protocol/batches.js';
import type { Channel } from '../../protocol/session.js';
import { MAX_WIRE_MESSAGE_SIZE } from '../../protocol/session.js';
import { logIgnored } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';

/** The page shares a world with its port and can tamper with it, so the size is checked with nothing but operators. */
const EXCHANGE = `async function (batch) {
  const text = await this.exchange(batch);
  return typeof text === 'string' && text.length <= ${MAX_WIRE_MESSAGE_SIZE + 1} ? text : '';
}`;
/** Commands that wait besides one for each call, to carry the other messages that may come before a result. */
const SPARE_COMMANDS = 8;

/**
 * The wire protocol's channel to one document, as long polling over CDP. A command carries the messages that are ready, and its reply the page's next
 * ones, so a call costs one round trip. A command is always left waiting, since the page can only reply.
 */
export class DocumentChannel implements Channel {
  /** How many calls wait for their answers. */
  pending: () => number = () => 0;
  readonly #session: CdpSession;
  readonly #objectId: string;
  readonly #outbox: string[] = [];
  readonly #listeners = {
    message: createListeners<{ type: string; data?: string }>(),
    close: createListeners<{ type: string }>(),
  };
  readonly #read = createBatchReader();
  #waiting = 0;
  /** How many commands may be sent without a pause. Only a message to the page earns more. */
  #credit = 0;
  #pause: NodeJS.Timeout | undefined;
  #isClosed = false;

  private constructor(session: CdpSession, objectId: string) {
    this.#session = session;
    this.#objectId = objectId;
  }

  /** Starts the reader in a frame's main world. The handle dies with the document, so no call can reach the next one. */
  static async open(
    session: CdpSession,
    frameId: string,
    isSessionRoot: boolean,
    source: string,
  ): Promise<DocumentChannel> {
    const { result, exceptionDetails } = await callInMainWorld(session, frameId, isSessionRoot, source);
    if (exceptionDetails || !result.objectId) throw new CdpError('The page broke the reader of its tools');
    return new DocumentChannel(session, result.objectId);
  }

  addEventListener(type: 'message' | 'close', listener: (event: { type: string; data?: unknown }) => void): void {
    this.#listeners[type].add(listener);
  }

  send(text: string): void {
    this.#credit += SPARE_COMMANDS;
    // By then every call that came in the same read has been sent here too.
    if (this.#outbox.push(text) === 1) process.nextTick(() => this.#flush());
  }

  close(): void {
    this.#isClosed = true;
    this.#flush();
    clearTimeout(this.#pause);
  }

  #flush(): void {
    // These go first, because a call may begin a navigation at once.
    this.#keepWaiting();
    while (this.#outbox.length) this.#exchange(takeMessageBatch(this.#outbox));
  }

  #exchange(batch: string): void {
    this.#waiting++;
    const command = {
      objectId: this.#objectId,
      functionDeclaration: EXCHANGE,
      arguments: [{ value: batch }],
      awaitPromise: true,
    };
    this.#session
      .send('Runtime.callFunctionOn', command, ({ result }) => {
        this.#waiting--;
        for (const data of this.#read(result.value)) this.#listeners.message.emit({ type: 'message', data });
        this.#keepWaiting();
      })
      .catch((error) => {
        logIgnored(error);
        this.#listeners.close.emit({ type: 'close' });
      });
  }

  #keepWaiting(): void {
    const pending = this.pending();
    const wanted = pending ? Math.min(pending + SPARE_COMMANDS, PENDING_POLL_LIMIT) : 1;
    if (!pending) this.#credit = Math.min(this.#credit, SPARE_COMMANDS);
    while (!this.#isClosed && this.#waiting < wanted) {
      if (this.#credit > 0) {
        this.#credit--;
        this.#exchange('');
        continue;
      }
      // The page limits the rate of its messages too, but could undo that.
      this.#pause ??= setTimeout(() => {
        this.#pause = undefined;
        this.#credit++;
        this.#keepWaiting();
      }, 1000 / MAX_CHANGES_PER_SECOND).unref();
      return;
    }
  }
}
