import { logIgnored } from '../../util/ignore.js';
import { isObject, type JsonObject } from '../../util/json.js';

/** An image in a tool's result, in base64. */
export interface ResultImage {
  data: string;
  mimeType: string;
}

/** A tool call's result, as the model gets it. */
export interface CallResult {
  text: string;
  isError?: boolean;
  /** Kept only until the model has finished its answer. */
  images?: ResultImage[];
}

/** The values of `ToolCall.state`. */
export const TOOL_CALL_STATES = [
  'pending',
  'confirming',
  'running',
  'done',
  'drafted',
  'navigated',
  'failed',
  'denied',
  'stopped',
] as const;

/** One tool call that a model made, with its current state and its result. */
export interface ToolCall {
  id: string;
  /** The name that the model used. */
  name: string;
  /** The JSON text that the model wrote, which may not be valid. */
  arguments: string;
  /** `drafted` is a form that is filled in and awaits the person. `navigated`: the page went before the tool answered. */
  state: (typeof TOOL_CALL_STATES)[number];
  /** The page's own name for the tool, and its title. */
  tool?: string;
  title?: string;
  /** The address of the frame that offered the tool, unless that was the page itself. */
  frame?: string;
  /** Every call has one by the time a provider sees it. */
  result?: CallResult;
  /** The model's server ran this tool of its own. */
  onServer?: boolean;
  /** It drafted a form, which the person has submitted since. */
  isSubmitted?: boolean;
}

/** A message from the person in a conversation with a model. */
export interface UserMessage {
  role: 'user';
  text: string;
}

/** The values of `AssistantMessage.ending`. */
export const EARLY_ENDINGS = ['stopped', 'cut', 'length', 'refused'] as const;

/** One reply of the model. A call holds its own result, so no history can have the one without the other. */
export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** What a provider needs back unchanged, such as signed reasoning, under that provider's name. */
  echo?: JsonObject;
  /** The server broke off its own work, and goes on when it is asked again. */
  isPaused?: boolean;
  /** Why the answer ends here though it is not whole. `cut`: the person asked something else instead of retrying. */
  ending?: (typeof EARLY_ENDINGS)[number];
}

/** One message of a conversation with a model, as plain JSON. */
export type Message = UserMessage | AssistantMessage;

/** A call's arguments for the history, or `{}` if they are no JSON object, which model servers would reject. */
export function parseCallArguments(call: ToolCall): JsonObject {
  try {
    const input: unknown = JSON.parse(call.arguments);
    return isObject(input) ? input : {};
  } catch (error) {
    logIgnored(error);
    return {};
  }
}

/** All the tool calls in these messages, in order. */
export function toolCallsIn(messages: readonly Message[]): ToolCall[] {
  return messages.flatMap((message) => (message.role === 'user' ? [] : message.calls));
}

/** Whether the model owes a reply after this message. */
export function awaitsReply(message: Message): boolean {
  return message.role === 'user' || message.isPaused === true || message.calls.some(({ onServer }) => !onServer);
}

const WITHDRAWN =
  '[This answer was not finished, and the person has withdrawn the request. Do nothing more for it unless they ask again.]';

/**
 * The conversation as a model gets it. Consecutive user messages are joined, as many templates need roles to alternate.
 */
export function toModelHistory(messages: readonly Message[]): Message[] {
  const history: Message[] = [];
  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === 'assistant') history.push(markIfWithdrawn(message));
    else if (last?.role !== 'user') history.push(message);
    else history[history.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}` };
  }
  return history;
}

function markIfWithdrawn(message: AssistantMessage): AssistantMessage {
  const { ending, text, calls } = message;
  const isWithdrawn = ending === 'stopped' || ending === 'cut' || (ending && !text.trim());
  return isWithdrawn ? { role: 'assistant', text: `${text}\n\n${WITHDRAWN}`.trim(), calls } : message;
}
