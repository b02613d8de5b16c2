// Only a rejected request shows how large a model's context is, or whether it accepts images or its earlier reasoning.

import { type Message, type ToolCall, toolCallsIn } from './conversation.js';
import { dropImages, IMAGE_OMITTED_NOTES } from './images.js';
import { ModelError, type Provider } from './provider.js';
import type { ModelReply } from './read-reply.js';

/** Each is left out by itself first, because some models that reject images insist on their reasoning. */
const OMISSIONS = [{}, { reasoning: true }, { pictures: true }, { reasoning: true, pictures: true }];

/** The characters that are kept of each earlier result, and of each that the model has yet to read. */
const SHORTENINGS = [
  {},
  { earlier: 2000 },
  { earlier: 300 },
  { earlier: 300, latest: 20_000 },
  { earlier: 300, latest: 5000, bulky: true },
  { earlier: 300, latest: 1000, bulky: true },
];

const SHORTENED = "\n[The rest is left out to fit the model's context.]";

interface Reductions {
  reasoning?: boolean;
  pictures?: boolean;
  earlier?: number;
  latest?: number;
  /** Images are dropped because of their size. */
  bulky?: boolean;
}

/**
 * Sends a model request, and after each rejection retries with less: no reasoning, no images, or shorter tool results.
 * Only once a request is accepted does the conversation itself lose what was left out.
 */
export async function requestWithFallbacks(
  messages: readonly Message[],
  provider: Provider,
  ask: (messages: readonly Message[]) => Promise<ModelReply>,
  hasBegun: () => boolean,
): Promise<ModelReply> {
  const tried = new Set<string>();
  let [omission, shortening, trial] = [0, 0, messages];
  let firstRefusal: ModelError | undefined;
  let bulky = false;
  const cuts = (): Reductions => ({ bulky, ...OMISSIONS[omission], ...SHORTENINGS[shortening] });

  /** Throws when nothing is left to try. */
  function reduceRequest(error: ModelError): void {
    tried.add(JSON.stringify(trial));
    const isTooLong = error.code === 'too_long';
    if (!isTooLong) firstRefusal ??= error;
    // A server that can't take an image may answer with a 5xx, whereas reasoning is rejected with a 4xx.
    const isWorthTrying = (): boolean =>
      !tried.has(JSON.stringify(trial)) && (isTooLong || error.status < 500 || !cuts().reasoning);
    do {
      // A proxy counts bytes, of which an image has far more than any text.
      if (error.status === 413 && !bulky) bulky = true;
      else if (isTooLong ? !SHORTENINGS[++shortening] : !OMISSIONS[++omission]) throw isTooLong ? error : firstRefusal;
      trial = structuredClone(messages);
      cut(trial, cuts(), provider);
    } while (!isWorthTrying());
  }

  for (;;) {
    try {
      const reply = await ask(trial);
      if (reply.reason !== 'stopped') cut(messages, cuts(), provider);
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError) || hasBegun() || !['rejected', 'too_long'].includes(error.code)) throw error;
      reduceRequest(error);
    }
  }
}

function cut(messages: readonly Message[], cuts: Reductions, { withoutReasoning }: Provider): void {
  const { earlier = Infinity, latest = Infinity } = cuts;
  for (const call of toolCallsIn(messages.slice(0, -1))) shorten(call, earlier);
  for (const call of toolCallsIn(messages.slice(-1))) shorten(call, latest);
  if (cuts.bulky) dropImages(toolCallsIn(messages), IMAGE_OMITTED_NOTES.noRoom);
  if (cuts.pictures) dropImages(toolCallsIn(messages), IMAGE_OMITTED_NOTES.refused);
  if (!cuts.reasoning || !withoutReasoning) return;
  for (const message of messages)
    if (message.role === 'assistant' && message.echo) message.echo = withoutReasoning(message.echo);
}

function shorten({ result }: ToolCall, size: number): void {
  if (result && result.text.length > size + SHORTENED.length)
    result.text = result.text.slice(0, size).toWellFormed() + SHORTENED;
}
