import { type ActualCall, checkCallSequence, type EvalFailure } from '../../check/evals/check-calls.js';
import {
  type EvalContext,
  findToolByName,
  missingToolFailure,
  waitForTool,
  withMatchingTimeout,
} from '../../check/evals/context.js';
import { type EvalCase, type EvalMessage, requiredCalls } from '../../check/evals/format.js';
import type { EvalRunner } from '../../check/evals/run.js';
import { errorOutcome } from '../../core/outcome.js';
import { toTextPart } from '../../hub/content.js';
import { choosePortableName } from '../../schema/portable-names.js';
import { Agent } from './agent.js';
import { type Message, parseCallArguments, type ToolCall } from './conversation.js';
import { UNFINISHED_ANSWER_MESSAGES } from './endings.js';
import { ModelError, type Provider } from './provider.js';
import { truncateResultText } from './result-text.js';
import { buildSystemPrompt } from './system-prompt.js';

/** The language model that an eval run asks. */
export interface EvalModel {
  provider: Provider;
  maxTurns?: number;
  /** Puts a failure of the model into words for the report. */
  describeError(error: ModelError): string;
}

/** Creates the runner that gives a model a case's messages and the page's tools, and checks the calls that it makes. */
export function createModelRunner(model: EvalModel): EvalRunner {
  return {
    skipReason({ messages }) {
      const last = messages.at(-1);
      const isOpen = last && ('content' in last ? last.role === 'user' : true);
      return isOpen ? undefined : 'Its messages leave the model nothing to answer.';
    },
    run: (evalCase, context) => runWithModel(evalCase, context, model),
  };
}

async function runWithModel(
  { messages, expectedCall }: EvalCase,
  context: EvalContext,
  model: EvalModel,
): Promise<EvalFailure | undefined> {
  const { hub, page, signal, calls } = context;
  // A model that has no tools calls none, which would pass a case that expects just that.
  if (!(await waitForTool(context))) return missingToolFailure(context);
  const required = requiredCalls(expectedCall);
  const made = new Map<ToolCall, ActualCall>();
  const agent = new Agent({
    provider: model.provider,
    maxTurns: model.maxTurns,
    messages: conversationOf(messages, context),
    system: () => buildSystemPrompt(page, `Today is ${new Date().toDateString()}.`),
    confirm: 'never',
    tools: {
      hub,
      page,
      origin: new URL(page.url).origin,
      async refresh() {
        // The model can call only what it is shown, so a tool that is due gets time to appear.
        const due = required[made.size];
        if (due) await waitForTool(context, due.functionName);
      },
      onOutcome: (call, prepared, outcome) =>
        made.set(call, { name: prepared.tool.name, registered: prepared, input: prepared.input, outcome }),
    },
  });
  const earlier = agent.messages.length;
  const stop = (): void => agent.stop();
  signal.addEventListener('abort', stop);
  try {
    if (signal.aborted) return undefined;
    const { text, ending } = await agent.retry().finally(() => {
      const asked = agent.messages.slice(earlier).flatMap((each) => (each.role === 'user' ? [] : each.calls));
      for (const call of asked) if (!call.onServer) calls.push(made.get(call) ?? refused(call));
    });
    context.answer = text;
    const unfinished = UNFINISHED_ANSWER_MESSAGES[ending];
    // What an unfinished answer would have gone on to call is not known.
    return unfinished
      ? { kind: 'model', message: unfinished }
      : withMatchingTimeout(context, () => checkCallSequence(expectedCall ?? [], calls));
  } catch (error) {
    if (error instanceof ModelError) return { kind: 'model', message: model.describeError(error) };
    throw error;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

function refused(call: ToolCall): ActualCall {
  return { name: call.tool ?? call.name, input: parseCallArguments(call), outcome: errorOutcome(call.result?.text) };
}

/**
 * Converts a case's messages for the model. Calls among them are history, and are not made. `readEvals` has checked
 * that each has a response.
 */
function conversationOf(messages: EvalMessage[], context: EvalContext): Message[] {
  const conversation: Message[] = [];
  const unanswered: { name: string; call: ToolCall }[] = [];
  for (const [index, message] of messages.entries()) {
    const last = conversation.at(-1);
    if (message.type === 'functioncall') {
      const name = findToolByName(context, message.name)?.listedName ?? choosePortableName(message.name, () => true);
      const id = `past${`${index}`.padStart(5, '0')}`;
      const call: ToolCall = { id, name, arguments: JSON.stringify(message.arguments ?? {}), state: 'done' };
      if (last?.role === 'assistant' && !last.calls.some(({ result }) => result)) last.calls.push(call);
      else conversation.push({ role: 'assistant', text: '', calls: [call] });
      unanswered.push({ name: message.name, call });
    } else if (message.type === 'functionresponse') {
      const asked = unanswered.find(({ name, call }) => name === message.name && !call.result);
      const { text } = toTextPart(Object(message.response).result ?? message.response);
      if (asked) asked.call.result = { text: truncateResultText(text) };
    } else if (message.role === 'user') conversation.push({ role: 'user', text: message.content });
    else conversation.push({ role: 'assistant', text: message.content, calls: [] });
  }
  return conversation;
}
