// Asks for approval through MCP elicitation. The server ends the request with a question, and the client sends the
// request again with the answer. Meanwhile the call waits here.

import { createHash, randomUUID } from 'node:crypto';
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { MAX_PENDING_CONSENTS } from '../../core/approval.js';
import { outcomeUnknownError } from '../../core/errors.js';
import { type ApprovalRequest, approvalDetails, callDeniedError, formatApprovalQuestion } from '../../hub/approvals.js';
import { type ToolResult, toErrorResult } from '../../hub/content.js';
import type { ApprovalHandler } from '../../hub/permissions.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import type { JsonObject } from '../../util/json.js';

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
const MAX_SHOWN_INPUT = 4000;
/** Prefixes the request state of a question from a running tool, which a repeated request must never start again. */
const RUNNING = 'running-';

type Run = (options: { signal: AbortSignal; approve: ApprovalHandler }) => Promise<ToolResult>;

interface OpenQuestion {
  question: ApprovalRequest;
  answer(isYes: boolean): void;
  fail(cause: Error): void;
}

/** One call, which may span several MCP requests. */
class ElicitedCall {
  readonly stop = new AbortController();
  readonly #questions: OpenQuestion[] = [];
  readonly #result: Promise<ToolResult>;
  #onQuestion = (): void => {};

  constructor(run: Run) {
    const approve: ApprovalHandler = (question) =>
      new Promise((answer, fail) => {
        this.#questions.push({ question, answer, fail });
        this.#onQuestion();
      });
    this.#result = run({ signal: this.stop.signal, approve });
  }

  /** The result, or the next question that has not been withdrawn. */
  async next(): Promise<ToolResult | OpenQuestion> {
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

/** Open questions by request state, oldest first. An answer removes its question, so one approval allows one call. */
const waiting = new Map<string, { call: ElicitedCall; asked: OpenQuestion; request: string; expiry: NodeJS.Timeout }>();

/**
 * Runs a call whose approvals are asked through MCP elicitation, or resumes the call whose question this request
 * answers.
 */
export async function withElicitation(
  { mcpReq }: ServerContext,
  request: unknown,
  isLegacy: boolean,
  run: Run,
): Promise<ToolResult | InputRequiredResult> {
  const state = mcpReq.requestState<string>() ?? '';
  const last = take(state);
  const isContinuation = last !== undefined && last.request === fingerprint(request);
  if (!isContinuation) last?.call.stop.abort();
  if (!isContinuation && state.startsWith(RUNNING))
    return toErrorResult(outcomeUnknownError('The question is no longer open, and its tool had begun'));

  const call = isContinuation ? last.call : new ElicitedCall(run);
  const answer = inputResponse(mcpReq.inputResponses, ANSWER_KEY);
  const isUnanswered = isContinuation && answer.kind !== 'elicit';
  if (isContinuation && answer.kind === 'elicit') forwardAnswer(answer, last.asked);
  const cancel = (): void => call.stop.abort();
  if (mcpReq.signal.aborted) cancel();
  mcpReq.signal.addEventListener('abort', cancel);
  const next = isUnanswered ? last.asked : await call.next();
  // A current client's request ends here, and that must not cancel the call.
  if (!isLegacy) mcpReq.signal.removeEventListener('abort', cancel);
  return 'question' in next ? ask(call, next, fingerprint(request)) : next;
}

/** Accepting the form is no answer by itself: only its field says what the person chose. */
function forwardAnswer({ action, content }: { action: string; content?: JsonObject }, asked: OpenQuestion): void {
  const choice = action === 'accept' ? content?.allow : false;
  if (typeof choice === 'boolean') asked.answer(choice);
  else asked.fail(callDeniedError(`the MCP client accepted the question without the person's answer. ${NEEDS_FIELD}`));
}

function ask(call: ElicitedCall, asked: OpenQuestion, request: string): InputRequiredResult {
  const { question } = asked;
  const requestState = (question.dialog === undefined ? '' : RUNNING) + randomUUID();
  const giveUp = (state: string): void => take(state)?.call.stop.abort();
  const expiry = setTimeout(giveUp, MAX_QUESTION_MS, requestState).unref();
  waiting.set(requestState, { call, asked, request, expiry });
  if (waiting.size > MAX_PENDING_CONSENTS) giveUp(waiting.keys().next().value ?? '');

  const text = JSON.stringify(approvalDetails(question).input, null, 2);
  // Any part of a script may do anything, so the person is shown all of it.
  const length = question.call.builtIn?.needsDebug ? text.length : MAX_SHOWN_INPUT;
  const rest = text.length > length ? `\n… and ${text.length - length} more characters` : '';
  const message = escapeControlCharacters(
    `${formatApprovalQuestion(approvalDetails(question))}\n${text.slice(0, length)}${rest}`,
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
