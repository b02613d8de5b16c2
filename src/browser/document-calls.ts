import { messageOf, outcomeUnknown, type PagewireError, unknownTool } from '../core/errors.js';
import { readOutcome, resultTooLarge } from '../core/outcome.js';
import type { JsonObject, Outcome, Tool } from '../core/tool.js';
import { AnswerHabits } from './answer-habits.js';
import { type NativeCalls, outcomeOf, type Response } from './native-calls.js';
import type { AskPort } from './port.js';

/** What the browser says when a command never reached the document. */
const NEVER_RAN = /Could not find object|Cannot find context|Tool not found|No tool|not found/i;

interface Attempt {
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
  /** Ends the call because its document has gone. */
  lose(cause: string): void;
}

/** Sends calls into one document, each by one route, and settles them all when the document goes. */
export class DocumentCalls {
  readonly #frameId: string;
  readonly #ask: AskPort;
  readonly #native: NativeCalls;
  readonly #habits = new AnswerHabits();
  readonly #pending = new Set<Attempt>();
  #lastId = 0;

  constructor(frameId: string, ask: AskPort, native: NativeCalls) {
    this.#frameId = frameId;
    this.#ask = ask;
    this.#native = native;
  }

  /** While the tab navigates, CDP holds commands back and would deliver a call by name to the next document. */
  async call(tool: Tool, input: JsonObject, signal: AbortSignal, isNavigating: boolean): Promise<Outcome> {
    if (signal.aborted) return { status: 'canceled' };
    let attempt!: Attempt;
    const settled = new Promise<Outcome>((resolve, reject) => {
      attempt = { resolve, reject, lose: (cause) => reject(outcomeUnknown(cause)) };
    });
    const isDirect = tool.via === 'native' && !isNavigating && this.#habits.survivesCdp(tool);
    const { cancel, release } = isDirect
      ? this.#throughDomain(tool, input, attempt)
      : this.#throughPage(tool, input, attempt);
    const onAbort = (): void => {
      attempt.resolve({ status: 'canceled' });
      cancel();
    };
    this.#pending.add(attempt);
    signal.addEventListener('abort', onAbort);
    try {
      const outcome = await settled;
      this.#habits.learn(tool, outcome);
      return outcome;
    } finally {
      signal.removeEventListener('abort', onAbort);
      this.#pending.delete(attempt);
      release?.();
    }
  }

  close(cause: string): void {
    for (const attempt of this.#pending) attempt.lose(cause);
  }

  #throughDomain({ name }: Tool, input: JsonObject, attempt: Attempt): { cancel(): void; release?(): void } {
    const onResponse = (response: Response): void => {
      if (isFromNavigation(response)) attempt.lose('The page navigated');
      else settle(attempt, () => outcomeOf(response));
    };
    const cancel = this.#native.invoke(this.#frameId, name, input, onResponse, (error) =>
      attempt.reject(refusal(name, error)),
    );
    attempt.lose = (cause) => {
      attempt.reject(outcomeUnknown(cause));
      cancel();
    };
    return { cancel };
  }

  /** `executeTool` loses what a handler throws, and a value returned as the page leaves. The domain reports both. */
  #throughPage({ name, via }: Tool, input: JsonObject, attempt: Attempt): { cancel(): void; release?(): void } {
    const id = ++this.#lastId;
    const text = JSON.stringify(input);
    let overheard: Response | undefined;
    const onResponse = (response: Response): void => {
      if (!isFromNavigation(response)) overheard = response;
    };
    const release = via === 'registry' ? undefined : this.#native.overhear(this.#frameId, name, text, onResponse);
    const fallBack = (error: PagewireError): void => {
      const response = overheard;
      if (response) settle(attempt, () => outcomeOf(response));
      else attempt.reject(error);
    };
    attempt.lose = (cause) => fallBack(outcomeUnknown(cause));
    this.#ask('call', id, name, text).then(
      ({ outcome, code }) => {
        if (code === 'unknown_tool') return attempt.reject(unknownTool(name));
        if (code === 'over_limit') return attempt.reject(resultTooLarge());
        if (!outcome) return attempt.lose('The page broke the call');
        const response = overheard;
        const isFailure = (outcome as Outcome).status === 'error';
        settle(attempt, () => (isFailure && response ? outcomeOf(response) : readOutcome(outcome)));
      },
      (error) => fallBack(refusal(name, error)),
    );
    return { cancel: () => void this.#ask('cancel', id).catch(() => {}), release };
  }
}

function settle(attempt: Attempt, read: () => Outcome): void {
  try {
    attempt.resolve(read());
  } catch (error) {
    attempt.reject(error);
  }
}

/** The browser fails a pending call whose document left for another origin, which says nothing about the tool. */
function isFromNavigation({ status, exception, errorText = '' }: Response): boolean {
  return status === 'Error' && !exception && /navigat/i.test(errorText);
}

function refusal(name: string, error: unknown): PagewireError {
  const message = messageOf(error);
  if (NEVER_RAN.test(message)) return unknownTool(name);
  return outcomeUnknown(/navigated|destroyed/.test(message) ? 'The page navigated or closed' : message);
}
