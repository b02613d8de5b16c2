import { isObject, type JsonObject } from '../../core/tool.js';

/** What the model is told of a call. */
export interface CallResult {
  text: string;
  isError?: boolean;
  /** @internal A screenshot, in base64. */
  image?: { data: string; mimeType: string };
}

export const CALL_STATES = [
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

export interface ToolCall {
  id: string;
  /** The name that the model used. */
  name: string;
  /** The JSON text that the model wrote, which may not be valid. */
  arguments: string;
  /** `drafted` is a form that is filled in and awaits the person. `navigated`: the page went before the tool answered. */
  state: (typeof CALL_STATES)[number];
  /** The page's own name for the tool, and its title. */
  tool?: string;
  title?: string;
  /** The address of the frame that offered the tool, unless that was the page itself. */
  frame?: string;
  /** Every call has one by the time a provider sees it. */
  result?: CallResult;
  /** The model's server ran this tool of its own. */
  onServer?: boolean;
}

export interface UserMessage {
  role: 'user';
  text: string;
}

/** One reply of the model. A call holds its own result, so no history can have the one without the other. */
export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** What a provider needs back unchanged, such as signed reasoning, under that provider's name. */
  echo?: JsonObject;
  /** The server broke off its own work, and goes on when it is asked again. */
  isPaused?: boolean;
}

export type Message = UserMessage | AssistantMessage;

/** A call's arguments for the history. Servers refuse a history with any that are not a JSON object. */
export function inputOf(call: ToolCall): JsonObject {
  try {
    const input: unknown = JSON.parse(call.arguments);
    return isObject(input) ? input : {};
  } catch {
    return {};
  }
}

/** Takes the screenshots out of a conversation, and says whether it had any. */
export function dropImages(messages: readonly Message[], note: string): boolean {
  const results = messages.flatMap((message) =>
    message.role === 'user' ? [] : message.calls.map(({ result }) => result),
  );
  const pictured = results.filter((result) => result?.image) as CallResult[];
  for (const result of pictured) Object.assign(result, { image: undefined, text: `${result.text}\n${note}` });
  return pictured.length > 0;
}

/** A question that got no answer joins the next, because many models' templates insist that roles alternate. */
export function alternating(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role !== 'user' || message.role !== 'user') joined.push(message);
    else joined[joined.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}` };
  }
  return joined;
}
