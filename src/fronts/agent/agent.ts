import { PagewireError } from '../../core/errors.js';
import { ClientSession } from '../../hub/clients/client-session.js';
import { portableSchemaOf } from '../../hub/listing.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import type { TimeLimitedRunner } from '../../schema/validate.js';
import { runUnlessAborted } from '../../util/waiting.js';
import {
  type AssistantMessage,
  awaitsReply,
  type Message,
  type ToolCall,
  toModelHistory,
  toolCallsIn,
} from './conversation.js';
import { type AgentTools, createHubPage, type HubPage } from './hub-page.js';
import { dropImages, IMAGE_OMITTED_NOTES } from './images.js';
import type { ModelRequest, ModelTool, Provider } from './provider.js';
import { DEFAULT_MAX_TURNS } from './provider.js';
import { type ModelReply, type ReplyListener, readModelReply } from './read-reply.js';
import { requestWithFallbacks } from './request-fallbacks.js';
import { stripQueryAndFragment } from './system-prompt.js';
import { type CallRules, runToolCall, type Turn } from './tool-call.js';

/** The length of one message from the person to the model, in characters. */
export const MAX_QUESTION_SIZE = 262_144;
/**
 * How many of the latest images from tools go into one model request. Anthropic accepts more only if they are small.
 */
export const MAX_MODEL_IMAGES = 20;
/** Characters of a page's tools in one request to the model, which is about 130,000 tokens. */
export const MAX_MODEL_TOOLS_SIZE = 524_288;

/** What an `Agent` reports while it answers, for a user interface to show. */
export type AgentEvent =
  /** A request to the model begins. `leftOut` counts the tools past the limit on their number or their size. */
  | { type: 'request'; turn: number; leftOut: number }
  | { type: 'text'; text: string }
  /** The model reasons, which is no part of the answer. It may come many times. */
  | { type: 'thinking' }
  /** A message has joined the conversation. */
  | { type: 'message'; message: Message }
  /** A call has a new state. */
  | { type: 'call'; call: ToolCall };

/** The model, the tools and the limits of an `Agent`. */
export interface AgentOptions extends CallRules {
  provider: Provider;
  tools: AgentTools;
  /** Bounds the check of arguments against a schema that is not trusted. */
  interrupt?: TimeLimitedRunner;
  /** Instructions for the model. A function is read before every request. */
  system?: string | (() => string);
  /** An earlier conversation to go on with. */
  messages?: readonly Message[];
  /** How many requests to the model one question may take. */
  maxTurns?: number;
  /** Goes before the name of every page tool, to keep them apart from the server's own. */
  toolPrefix?: string;
  onEvent?(event: AgentEvent): void;
  /** @internal The model has sent something, if only part of a call. */
  onProgress?(): void;
}

/** @internal `AgentOptions` for the chat and `pagewire ask`, whose tools are in a hub already. */
export type HubAgentOptions = Omit<AgentOptions, 'tools'> & { tools: HubPage };

/** How an `Agent`'s answer to one message ended, and its final text. */
export interface Answer {
  /** The text of the model's last reply. */
  text: string;
  /** `length` and `refused` are the provider's reasons for ending a reply early. */
  ending: 'answered' | 'stopped' | 'turn_limit' | 'length' | 'refused';
}

const NAVIGATED_WHILE_RUNNING = {
  state: 'navigated',
  result: {
    text: 'The page was left while the tool ran, perhaps by the tool itself, so its result is not known. Check before repeating it.',
  },
};
const NAVIGATED_BEFORE_START = {
  state: 'stopped',
  result: { text: 'The tool was not called: the page was left first.', isError: true },
};

/** A conversation with a model that can call a page's tools. */
export class Agent {
  /** Plain JSON, fit to be stored at any moment and given to another `Agent`. */
  readonly messages: Message[];
  readonly #options: Omit<AgentOptions, 'tools'>;
  readonly #hubPage: HubPage;
  #run: AbortController | undefined;
  #request: AbortController | undefined;
  /** The text so far of a reply that is not complete. */
  #partialText = '';
  #session: ClientSession | undefined;

  constructor(options: AgentOptions);
  /** @internal */
  constructor(options: HubAgentOptions);
  constructor(options: AgentOptions | HubAgentOptions) {
    this.#options = options;
    this.messages = structuredClone([...(options.messages ?? [])]);
    this.#hubPage = 'hub' in options.tools ? options.tools : createHubPage(options.tools, options.interrupt);
    this.#hubPage.hub.registry.names.rules = () => ({
      prefix: options.toolPrefix ?? options.provider.toolPrefix,
      foreign: options.provider.serverTools,
    });
    for (const call of toolCallsIn(this.messages)) {
      this.#restoreToolName(call);
      if (!call.result)
        Object.assign(call, call.state === 'running' ? NAVIGATED_WHILE_RUNNING : NAVIGATED_BEFORE_START);
    }
  }

  /** Asks, and runs tools until the model has answered. An earlier question without an answer is withdrawn. */
  async send(text: string): Promise<Answer> {
    if (typeof text !== 'string' || !text.trim())
      throw new PagewireError('invalid_input', 'The message is empty. Write something to send.');
    if (text.length > MAX_QUESTION_SIZE)
      throw new PagewireError('over_limit', `The message is over ${MAX_QUESTION_SIZE} characters. Send a shorter one.`);
    return this.#answer(0, { role: 'user', text });
  }

  /** Goes on after a failure, a stop or the cap. No call is run again. `turnsUsed` count toward the cap. */
  async retry(turnsUsed = 0): Promise<Answer> {
    const last = this.messages.at(-1);
    if (!last) throw new PagewireError('invalid_input', 'There is nothing to retry. Send a message first.');
    if (last.role === 'assistant' && !last.calls.length && !last.isPaused && last.ending !== 'stopped')
      return { text: last.text, ending: 'answered' };
    return this.#answer(turnsUsed);
  }

  /** Aborts the stream and the running tools. What `send` or `retry` returned resolves as `stopped`. */
  stop(): void {
    this.#run?.abort();
  }

  /** @internal Aborts the model request that is under way, and sends it again. */
  askAgain(): void {
    this.#request?.abort();
  }

  /** Keeps a name that the stored conversation used assigned to the same tool. */
  #restoreToolName({ name, tool, frame: url }: ToolCall): void {
    const { hub, page, origin } = this.#hubPage;
    // The frame's id on an earlier page means nothing here, so it gets one that no frame of this page has.
    const frame = url ? { id: -1, url, origin: /^https?:\/\/[^/]+/.exec(url)?.[0] ?? origin } : { url: '', origin };
    if (tool) hub.registry.restoreListedName(page, frame, tool, name);
  }

  async #answer(turnsUsed: number, question?: Message): Promise<Answer> {
    if (this.#run) throw new PagewireError('unavailable', 'An answer is under way. Wait for it, or stop it.');
    this.#run = new AbortController();
    try {
      const last = this.messages.at(-1);
      if (question) {
        if (last && awaitsReply(last))
          this.#add({ role: 'assistant', text: this.#partialText, calls: [], ending: 'cut' });
        this.#add(question);
      } else if (last?.role === 'assistant' && last.ending === 'stopped') this.messages.pop();
      this.#partialText = '';
      const answer = await this.#loop(turnsUsed, this.#run.signal);
      if (answer.ending !== 'turn_limit') dropImages(toolCallsIn(this.messages), IMAGE_OMITTED_NOTES.shown);
      return answer;
    } finally {
      this.#run = undefined;
    }
  }

  async #loop(turnsUsed: number, signal: AbortSignal): Promise<Answer> {
    const options = this.#options;
    const { hub, page, refresh } = this.#hubPage;
    const builtIns = (this.#hubPage.builtIns ?? []).map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    let text = '';
    for (let turn = turnsUsed + 1; !signal.aborted; turn++) {
      await runUnlessAborted(signal, refresh);
      if (signal.aborted || turn > (options.maxTurns ?? DEFAULT_MAX_TURNS)) break;
      const { provider, system = '' } = options;
      // Each request has the page's current tools, so changes to those need no change notes.
      if (!this.#session) {
        this.#session = new ClientSession(hub, { kind: 'local', caller: 'model', redactUrl: stripQueryAndFragment });
        this.#session.selectPage(page);
      }
      const session = this.#session;
      session.changes?.markKnown(page);
      const listed = hub.tools(page);
      const room = (provider.maxTools ?? Infinity) - builtIns.length;
      const offered = new Map(
        toolsThatFit(listed.slice(0, room)).map((registered) => [registered.listedName, registered]),
      );
      const leftOut = listed.length - offered.size;
      this.#emit({ type: 'request', turn, leftOut });
      const reply = await this.#requestReply({
        system: withLeftOut(typeof system === 'string' ? system : system(), leftOut),
        tools: [...[...offered.values()].map(modelTool), ...builtIns],
        signal,
      });
      if (reply.reason === 'stopped' && !signal.aborted) {
        turn--;
        continue;
      }
      const { message, reason } = reply;
      ({ text } = message);
      if (reason === 'paused') message.isPaused = true;
      else if (reason === 'refused') Object.assign(message, { calls: [], echo: undefined });
      const ending = reason === 'paused' || awaitsReply(message) ? undefined : (reason ?? 'answered');
      if (ending && ending !== 'answered') message.ending = ending;
      if (text.trim() || message.calls.length || reason) await this.#runCalls(message, { offered, session, signal });
      if (ending) return { text, ending };
    }
    if (!signal.aborted) return { text, ending: 'turn_limit' };
    this.#add({ role: 'assistant', text: '', calls: [], ending: 'stopped' });
    return { text, ending: 'stopped' };
  }

  /** The reply is `stopped` also after `askAgain`. */
  async #requestReply({ signal: run, ...request }: Omit<ModelRequest, 'messages'>): Promise<ModelReply> {
    const { provider, onProgress } = this.#options;
    this.#request = new AbortController();
    const signal = AbortSignal.any([run, this.#request.signal]);
    let hasThought = false;
    const listener: ReplyListener = {
      onText: (text) => {
        this.#partialText += text;
        this.#emit({ type: 'text', text });
      },
      onThinking: () => {
        hasThought = true;
        this.#emit({ type: 'thinking' });
      },
      onProgress,
    };
    const calls = toolCallsIn(this.messages);
    dropImages(calls, IMAGE_OMITTED_NOTES.noRoom, MAX_MODEL_IMAGES);
    const reply = await requestWithFallbacks(
      this.messages,
      provider,
      (messages) => readModelReply(provider, { ...request, messages: toModelHistory(messages), signal }, listener),
      () => hasThought || this.#partialText !== '',
    );
    this.#partialText = '';
    // A built-in tool's image is a screenshot, which is soon out of date.
    const builtInCalls = calls.filter(({ tool }) => !tool);
    if (reply.reason !== 'stopped') dropImages(builtInCalls, IMAGE_OMITTED_NOTES.shown);
    return reply;
  }

  async #runCalls(
    message: AssistantMessage,
    { offered, session, signal }: Pick<Turn, 'offered' | 'session' | 'signal'>,
  ): Promise<void> {
    for (const call of message.calls) {
      const registered = !call.onServer && offered.get(call.name);
      if (!registered) continue;
      call.tool = registered.tool.name;
      if (registered.tool.title) call.title = registered.tool.title;
      if (registered.frame.id) call.frame = registered.frame.url;
    }
    const { confirm, approve, timeoutMs } = this.#options;
    const { hub, page, builtIns, onOutcome } = this.#hubPage;
    const turn = {
      hub,
      page,
      builtIns,
      onOutcome,
      session,
      offered,
      signal,
      confirm,
      approve: approve?.bind(this.#options),
      timeoutMs,
    };
    this.#add(message);
    await Promise.all(
      message.calls.map((call) => {
        const update = (change: Partial<ToolCall>): void =>
          this.#emit({ type: 'call', call: Object.assign(call, change) });
        return call.onServer ? update({}) : runToolCall(call, turn, update);
      }),
    );
  }

  #add(message: Message): void {
    this.messages.push(message);
    this.#emit({ type: 'message', message });
  }

  /** A listener that throws must not leave a call without its result. */
  #emit(event: AgentEvent): void {
    try {
      this.#options.onEvent?.(event);
    } catch (error) {
      console.error(error);
    }
  }
}

/** Skips each tool that would take the list past its size limit. */
function toolsThatFit(tools: readonly RegisteredTool[]): RegisteredTool[] {
  let free = MAX_MODEL_TOOLS_SIZE;
  return tools.filter((registered) => {
    const { length } = JSON.stringify(modelTool(registered));
    if (length > free) return false;
    free -= length;
    return true;
  });
}

/** Without this, the model would tell the person that the page has no such tool. */
function withLeftOut(system: string, count: number): string {
  return count
    ? `${system}\nThe page has ${count} more tools, which are left out: the list is over the limit.`
    : system;
}

function modelTool({ listedName, tool }: RegisteredTool): ModelTool {
  const description = tool.description.trim() ? tool.description : tool.title || `The page's tool "${tool.name}".`;
  return { name: listedName, description, inputSchema: portableSchemaOf(tool).schema };
}
