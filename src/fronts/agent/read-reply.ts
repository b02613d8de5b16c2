import { choosePortableName } from '../../schema/portable-names.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { type AssistantMessage, type ToolCall, toolCallsIn } from './conversation.js';
import { MAX_CALLS_PER_TURN, ModelError, type ModelEvent, type ModelRequest, type Provider } from './provider.js';
import { tooManyCallsError } from './providers/call-assembler.js';
import { truncateResultText } from './result-text.js';
import { stripUnopenedThinking, ThinkTagFilter } from './think-tags.js';

/** The length of the text of one reply of a model, in characters. */
export const MAX_ANSWER_SIZE = 1_048_576;

/** A model's reply to one request, and the reason if it ended early. */
export interface ModelReply {
  message: AssistantMessage;
  reason?: 'length' | 'refused' | 'paused' | 'stopped';
}

/** Receives the parts of a model's reply as they stream in. */
export interface ReplyListener {
  onText(text: string): void;
  onThinking(): void;
  /** The model has sent something, if only part of a call. */
  onProgress?(): void;
}

/**
 * Sends one request to the model, and collects its reply. A reply that was stopped keeps its text and loses its calls.
 */
export async function readModelReply(
  provider: Provider,
  request: ModelRequest,
  listener: ReplyListener,
): Promise<ModelReply> {
  const { signal, messages } = request;
  const message: AssistantMessage = { role: 'assistant', text: '', calls: [] };
  const ids = new Set(toolCallsIn(messages).map(({ id }) => id));
  const reply: ModelReply = { message };
  const tags = new ThinkTagFilter();
  let size = 0;

  function add(text: string): void {
    message.text += text;
    if (text) listener.onText(text);
  }

  async function read(): Promise<void> {
    for await (const event of provider(request)) {
      if (signal.aborted) return;
      listener.onProgress?.();
      if (typeof event === 'string') {
        size += event.length;
        if (size > MAX_ANSWER_SIZE)
          throw new ModelError('rejected', `The answer is over ${MAX_ANSWER_SIZE} characters`);
        add(tags.read(event));
        if (tags.isThinking) listener.onThinking();
      } else if (event.type === 'call') {
        if (message.calls.push(toToolCall(event, ids)) > MAX_CALLS_PER_TURN) throw tooManyCallsError();
      } else if (event.type === 'thinking') listener.onThinking();
      else if (event.type === 'echo') message.echo = event.echo;
      else reply.reason = event.reason;
    }
    if (!signal.aborted) add(tags.end());
  }

  await runUnlessAborted(signal, read);
  if (signal.aborted) return { message: { role: 'assistant', text: message.text, calls: [] }, reason: 'stopped' };
  message.text = stripUnopenedThinking(message.text);
  // Empty arguments mean `{}`, unless the model ran out of tokens just before them.
  const cutOff = reply.reason === 'length' && message.calls.at(-1);
  for (const call of message.calls) if (!call.arguments.trim() && call !== cutOff) call.arguments = '{}';
  return reply;
}

function toToolCall(event: Extract<ModelEvent, { type: 'call' }>, ids: Set<string>): ToolCall {
  // Local servers may give no id, or the same one in every reply. Nine letters and digits suit every provider.
  let { id } = event;
  for (let count = ids.size; !id || ids.has(id); count++) id = `call${`${count}`.padStart(5, '0')}`;
  ids.add(id);
  const given = event.arguments ?? '';
  const text = typeof given === 'string' ? given : JSON.stringify(given);
  // A name that the model made up must not make the provider refuse the history.
  const call: ToolCall = {
    id,
    name: choosePortableName(event.name || 'unnamed', () => true),
    arguments: text,
    state: 'pending',
  };
  if (!event.result) return call;
  const { isError } = event.result;
  return {
    ...call,
    state: isError ? 'failed' : 'done',
    onServer: true,
    result: { text: truncateResultText(event.result.text), isError },
  };
}
