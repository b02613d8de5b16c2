import { PagewireError } from '../core/errors.js';
import { MAX_PENDING_CONSENTS } from '../core/limits.js';
import { createListeners } from '../core/listeners.js';
import type { JsonObject } from '../core/tool.js';
import type { PlacedTool } from './directory.js';

/** A call that waits for a person's yes. */
export interface ConsentRequest {
  id: string;
  caller: string;
  tool: string;
  description: string;
  origin: string;
  input: JsonObject;
}

export function refusedByPerson(): PagewireError {
  return notAllowed('the person said no. Do not try it another way');
}

export function nobodyToAsk(): PagewireError {
  const fix =
    'Use an MCP client that supports elicitation, or keep open the inspector link that `pagewire serve` printed';
  return notAllowed(`--confirm requires a person's yes, and there is nobody to ask. ${fix}`);
}

function notAllowed(cause: string): PagewireError {
  return new PagewireError('denied', `The tool was not called: ${cause}.`);
}

/** Holds calls until a person who is watching, in an inspector, answers them. */
export class Consents {
  readonly #waiting = new Map<string, { request: ConsentRequest; settle(refusal?: PagewireError): void }>();
  readonly #changes = createListeners();
  /** Keeps an answer that was meant for an earlier run from allowing a call of this one. */
  readonly #run = Math.random().toString(36).slice(2, 10);
  #lastId = 0;
  #watchers = 0;

  /** Counts as a person who can be asked, until the returned function is called. */
  watch(onChange: () => void): () => void {
    const stopListening = this.#changes.add(onChange);
    this.#watchers++;
    return () => {
      stopListening();
      this.#watchers--;
    };
  }

  waiting(): ConsentRequest[] {
    return [...this.#waiting.values()].map(({ request }) => request);
  }

  /** Says whether the call was still waiting. */
  answer(id: string, allow: boolean): boolean {
    const waiting = this.#waiting.get(id);
    waiting?.settle(allow ? undefined : refusedByPerson());
    return Boolean(waiting);
  }

  /** Resolves on a yes, or when the signal aborts. A question outlives its watchers, who may only be reloading. */
  async ask(
    { tool, frame }: PlacedTool,
    input: JsonObject,
    { caller, timeoutMs, signal }: { caller: string; timeoutMs: number; signal?: AbortSignal },
  ): Promise<void> {
    if (!this.#watchers) throw nobodyToAsk();
    if (this.#waiting.size >= MAX_PENDING_CONSENTS)
      throw notAllowed(`${MAX_PENDING_CONSENTS} calls are waiting for a person's yes, which is the limit`);
    const id = `${this.#run}-${++this.#lastId}`;
    const request = { id, caller, tool: tool.name, description: tool.description, origin: frame.origin, input };
    return new Promise((resolve, reject) => {
      const withdraw = (): void => settle();
      const timer = setTimeout(() => settle(notAllowed(`nobody allowed it within ${timeoutMs / 1000} s`)), timeoutMs);
      const settle = (refusal?: PagewireError): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', withdraw);
        this.#waiting.delete(id);
        this.#changes.emit();
        if (refusal) reject(refusal);
        else resolve();
      };
      signal?.addEventListener('abort', withdraw);
      this.#waiting.set(id, { request, settle });
      this.#changes.emit();
    });
  }
}
