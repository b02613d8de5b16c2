// MCP asks by ending the request, which then comes again with the answer. Meanwhile the call waits here.
import { createHash, randomUUID } from 'node:crypto';
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { outcomeUnknown } from '../../core/errors.js';
import type { JsonObject } from '../../core/tool.js';
import { MAX_PENDING_CONSENTS, notAllowed, type Question, subjectOf, wordsOf } from '../../hub/consents.js';
import { errorResult, type ToolResult } from '../../hub/content.js';
import type { Approve } from '../../hub/permissions.js';
import { printable } from '../../util/printable.js';

/** How long an MCP client may take to come back with the person's answer. */
export const MAX_QUESTION_MS = 600_000;

const ANSWER_KEY = 'consent';
/** A client may accept a form without showing it, unless the form has a required field that has no default. */
const ANSWER_FORM = {
  type: 'object' as const,
  properties: { allow: { type: 'boolean' as const, title: 'Yes, go ahead' } },
  required: ['allow'],
};
const NEEDS_FIELD = 'Tell the user that the client has to show the form, and send its field "allow" as true or false';
const MOST_SHOWN_INPUT = 4000;
/** Marks the state of a question from a tool that is running, whose request must never start it again. */
const RUNNING = 'running-';

type Run = (options: { signal: AbortSignal; approve: Approve }) => Promise<ToolResult>;

interface Asked {
  question: Question;
  answer(isYes: boolean): void;
  fail(cause: Error): void;
}

/** One call, across the requests that it takes. */
class Exchange {
  readonly stop = new AbortController();
  readonly #questions: Asked[] = [];
  readonly #result: Promise<ToolResult>;
  #onQuestion = (): void => {};

  constructor(run: Run) {
    const approve: Approve = (question) =>
      new Promise((answer, fail) => {
        this.#questions.push({ question, answer, fail });
        this.#onQuestion();
      });
    this.#result = run({ signal: this.stop.signal, approve });
  }

  /** The result, or the next question that has not been withdrawn. */
  async next(): Promise<ToolResult | Asked> {
    for (;;) {
      const asked = this.#questions.shift();
      if (asked && !asked.question.signal.aborted) return asked;
      if (asked) continue;
      const question = new Promise<void>((resolve) => {
        this.#onQuestion = resolve;
      });
      const result = await Promise.race([this.#result, question]);
      if (result) return result;
    }
  }
}

/** By state, oldest first. An answer uses its question up, so one yes is one call. */
const waiting = new Map<string, { exchange: Exchange; asked: Asked; request: string; expiry: NodeJS.Timeout }>();

/** Runs a call for a client that can ask its person, or goes on with the one that this request is the answer to. */
export async function withElicitation(
  { mcpReq }: ServerContext,
  request: unknown,
  isLegacy: boolean,
  run: Run,
): Promise<ToolResult | InputRequiredResult> {
  const state = mcpReq.requestState<string>() ?? '';
  const last = take(state);
  const goesOn = last !== undefined && last.request === fingerprint(request);
  if (!goesOn) last?.exchange.stop.abort();
  if (!goesOn && state.startsWith(RUNNING))
    return errorResult(outcomeUnknown('The question is no longer open, and its tool had begun'));

  const exchange = goesOn ? last.exchange : new Exchange(run);
  const answer = inputResponse(mcpReq.inputResponses, ANSWER_KEY);
  const isUnanswered = goesOn && answer.kind !== 'elicit';
  if (goesOn && answer.kind === 'elicit') passOn(answer, last.asked);
  const cancel = (): void => exchange.stop.abort();
  if (mcpReq.signal.aborted) cancel();
  mcpReq.signal.addEventListener('abort', cancel);
  const next = isUnanswered ? last.asked : await exchange.next();
  // A new client's request ends here, which is no cancellation.
  if (!isLegacy) mcpReq.signal.removeEventListener('abort', cancel);
  return 'question' in next ? ask(exchange, next, fingerprint(request)) : next;
}

/** Accepting the form is no answer by itself: only its field says what the person chose. */
function passOn({ action, content }: { action: string; content?: JsonObject }, asked: Asked): void {
  const choice = action === 'accept' ? content?.allow : false;
  if (typeof choice === 'boolean') asked.answer(choice);
  else asked.fail(notAllowed(`the MCP client accepted the question without the person's answer. ${NEEDS_FIELD}`));
}

function ask(exchange: Exchange, asked: Asked, request: string): InputRequiredResult {
  const { question } = asked;
  const requestState = (question.dialog === undefined ? '' : RUNNING) + randomUUID();
  const giveUp = (state: string): void => take(state)?.exchange.stop.abort();
  const expiry = setTimeout(giveUp, MAX_QUESTION_MS, requestState).unref();
  waiting.set(requestState, { exchange, asked, request, expiry });
  if (waiting.size > MAX_PENDING_CONSENTS) giveUp(waiting.keys().next().value ?? '');

  const text = JSON.stringify(subjectOf(question).input, null, 2);
  const rest = text.length > MOST_SHOWN_INPUT ? `\n… and ${text.length - MOST_SHOWN_INPUT} more characters` : '';
  const message = printable(
    `${wordsOf(subjectOf(question))}\n${text.slice(0, MOST_SHOWN_INPUT)}${rest}`,
  ).toWellFormed();
  const elicitation = inputRequired.elicit({ message, requestedSchema: ANSWER_FORM });
  return inputRequired({ requestState, inputRequests: { [ANSWER_KEY]: elicitation } });
}

function take(state: string): ReturnType<typeof waiting.get> {
  const entry = waiting.get(state);
  waiting.delete(state);
  clearTimeout(entry?.expiry);
  return entry;
}

function fingerprint(request: unknown): string {
  return createHash('sha256').update(JSON.stringify(request)).digest('base64');
}
