import { messageOf, outcomeUnknown, type PagewireError, unknownTool } from '../../core/errors.js';
import { readOutcome, resultTooLarge } from '../../core/outcome.js';
import type { JsonObject, Outcome, Tool } from '../../core/tool.js';
import type { NativeCalls, Overheard } from './native-calls.js';
import type { AskPort } from './port.js';

/** What the browser says when a command never reached the document. */
const NEVER_RAN = /^(Could not find object with given id|Cannot find context with specified id)/;

/** Sends calls into one document, and settles them all when the document goes. */
export class DocumentCalls {
  readonly #frameId: string;
  readonly #ask: AskPort;
  readonly #native: NativeCalls;
  readonly #pending = new Set<(loss: PagewireError) => void>();
  #lastId = 0;

  constructor(frameId: string, ask: AskPort, native: NativeCalls) {
    this.#frameId = frameId;
    this.#ask = ask;
    this.#native = native;
  }

  async call({ name, via }: Tool, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    if (signal.aborted) return { status: 'canceled' };
    const id = ++this.#lastId;
    const text = JSON.stringify(input);
    const overheard = via === 'registry' ? undefined : this.#native.overhear(this.#frameId, name, text);
    let lose!: (loss: PagewireError) => void;
    let cancel!: () => void;
    try {
      return await new Promise<Outcome>((resolve, reject) => {
        lose = reject;
        cancel = () => {
          resolve({ status: 'canceled' });
          this.#forget(id);
        };
        this.#pending.add(lose);
        signal.addEventListener('abort', cancel);
        this.#send(id, name, text, overheard).then(resolve, reject);
      });
    } catch (error) {
      // The tool may have answered just before its document went.
      const lastWords = (error as PagewireError).code === 'outcome_unknown' && (await overheard?.outcome());
      if (lastWords) return lastWords;
      throw error;
    } finally {
      signal.removeEventListener('abort', cancel);
      this.#pending.delete(lose);
      overheard?.stop();
    }
  }

  close(cause: string): void {
    for (const lose of this.#pending) lose(outcomeUnknown(cause));
  }

  async #send(id: number, name: string, input: string, overheard: Overheard | undefined): Promise<Outcome> {
    let answer = await this.#ask(overheard ? 'callAndHold' : 'call', id, name, input).catch((error) => {
      throw NEVER_RAN.test(messageOf(error)) ? unknownTool(name) : lost(error);
    });
    if (answer.held) {
      const outcome = overheard?.isCertain() && (await overheard.outcome());
      if (outcome && typeof outcome.output === answer.type && JSON.stringify({ outcome }).length === answer.held) {
        this.#forget(id);
        return outcome;
      }
      answer = await this.#ask('take', id).catch((error) => Promise.reject(lost(error)));
    }
    if (answer.code === 'unknown_tool') throw unknownTool(name);
    if (answer.code === 'over_limit') throw resultTooLarge();
    if (!answer.outcome) throw outcomeUnknown('The page broke the call');
    const outcome = readOutcome(answer.outcome);
    return (outcome.status === 'error' && (await overheard?.outcome())) || outcome;
  }

  #forget(id: number): void {
    this.#ask('cancel', id).catch(() => {});
  }
}

function lost(error: unknown): PagewireError {
  const message = messageOf(error);
  return outcomeUnknown(/navigated|destroyed|Cannot find/.test(message) ? 'The page navigated or closed' : message);
}
