import type { JsonObject } from '../../util/json.js';
import type { CallResult, Message } from './conversation.js';

/** Requests to the model for one question, unless the site or the user sets another number. */
export const DEFAULT_MAX_TURNS = 16;
/** How many tool calls one reply of a model may have. */
export const MAX_CALLS_PER_TURN = 128;

/** A tool with a name and a schema that every provider accepts. */
export interface ModelTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

/** What a `Provider` sends to its model: the system prompt, the conversation and the tools. */
export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ModelTool[];
  signal: AbortSignal;
}

/**
 * One item of a model's streamed reply. A string is more text. A call is complete, and has a result if the server ran
 * it.
 */
export type ModelEvent =
  | string
  | { type: 'call'; id?: string; name: string; arguments?: string | JsonObject; result?: CallResult }
  | { type: 'thinking' }
  | { type: 'echo'; echo: JsonObject }
  | { type: 'end'; reason: 'length' | 'refused' | 'paused' };

/**
 * Sends one request to a model's API, and streams the reply. It throws if the reply is incomplete, and then no call is
 * run.
 */
export interface Provider {
  (request: ModelRequest): AsyncIterable<ModelEvent>;
  /** Goes before the name of every page tool, where the server has tools whose names are not known. */
  toolPrefix?: string;
  /** Names that no page tool may have. */
  serverTools?: readonly string[];
  maxTools?: number;
  /** @internal Removes the reasoning from a message's `echo`, for a server that rejects it. */
  withoutReasoning?(echo: JsonObject): JsonObject | undefined;
}

/** The endpoint, model and credentials from which a `Provider` is created. */
export interface ProviderOptions {
  /** The URL that requests are posted to. */
  endpoint: string;
  model?: string;
  /** For programs. A web page leaves the key to a proxy. */
  apiKey?: string;
  headers?: Record<string, string>;
  /** More fields for every request, such as `temperature`. Its `tools` are the server's own. */
  body?: JsonObject;
}

/** Why a request to a model failed. */
export type ModelErrorCode =
  'unreachable' | 'unauthorized' | 'rate_limited' | 'rejected' | 'too_long' | 'cut' | 'unreadable';

/** The message that people see for each code of a `ModelError`. */
export const MODEL_ERROR_MESSAGES: Record<ModelErrorCode, string> = {
  unreachable: 'The model could not be reached.',
  unauthorized: 'The model endpoint refused access. Its key may be missing or wrong.',
  rate_limited: 'The model is busy or over its rate limit. Wait a moment and try again.',
  rejected: 'The model endpoint answered with an error.',
  too_long: 'The conversation is too long for the model. Start a new one, or ask for less.',
  cut: 'The connection was lost before the answer was complete.',
  unreadable: "The endpoint's answer could not be read. Check its URL and the provider.",
};

/** A request to the model failed. The conversation is as it was before, so the request can be made again. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly code: ModelErrorCode;
  /** What the server or the network said. */
  readonly detail: string;
  /** @internal The HTTP status, or 0. */
  readonly status: number;

  constructor(code: ModelErrorCode, detail = '', status = 0) {
    const brief = detail.trim().slice(0, 400);
    super(MODEL_ERROR_MESSAGES[code] + (brief && ` (${brief})`));
    this.code = code;
    this.detail = brief;
    this.status = status;
  }
}
