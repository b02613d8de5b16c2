// Turns a model server's error responses into `ModelError`s. This is the only place that interprets their wording.

import { errorMessage } from '../../../util/error-message.js';
import { ModelError, type ModelErrorCode } from '../provider.js';
import { stringOrEmpty, tryParseJson, type UncheckedJson } from './unchecked-json.js';

const CODE_OF_STATUS: Record<number, ModelErrorCode> = {
  401: 'unauthorized',
  403: 'unauthorized',
  413: 'too_long',
  429: 'rate_limited',
  529: 'rate_limited',
};

/** Recognizes a context overflow, for which few servers have an error code. */
const TOO_LONG =
  /context[ _](length|window|size)|(prompt|input) is too long|maximum (prompt|model) length|input token count|model token limit/i;

/** How deeply gateways may have nested each other's errors. */
const MAX_WRAPPINGS = 6;

/** The `ModelError` for an HTTP error response with this status and body. */
export function modelHttpError(status: number, text: string): ModelError {
  const said = innermostMessage(text);
  return new ModelError(
    CODE_OF_STATUS[status] ?? classifyErrorText(text),
    `HTTP ${status}${said && `: ${said}`}`,
    status,
  );
}

/** The `ModelError` for an error that a server reports in the middle of a stream. */
export function modelStreamError(body: UncheckedJson): ModelError {
  const kind = JSON.stringify([body.error?.type, body.error?.code, body.code, body.status_code]);
  const said = innermostMessage(body);
  return new ModelError(/rate_limit|overloaded|429/.test(kind) ? 'rate_limited' : classifyErrorText(kind + said), said);
}

/** Throws if a stream's event is plainly in another provider's format, and names that format. */
export function assertProviderFormat({ choices, type }: UncheckedJson, expected: string): void {
  const spoken =
    (choices && 'openai') || (type === 'message_start' && 'anthropic') || (type === 'response.created' && 'responses');
  if (spoken && spoken !== expected) throw new ModelError('unreadable', `It speaks "${spoken}"`);
}

function classifyErrorText(text: string): ModelErrorCode {
  return TOO_LONG.test(text) ? 'too_long' : 'rejected';
}

/** The innermost message. OpenRouter's own says only that a provider failed, and has that one's in `metadata`. */
function innermostMessage(said: UncheckedJson, depth = 0): string {
  const body: UncheckedJson = typeof said === 'string' ? (tryParseJson(said) ?? said) : said;
  if (typeof body !== 'object' || !body || depth === MAX_WRAPPINGS) return errorMessage(body);
  const inner = body.metadata?.raw || body.error || body.detail || body.message || body[0]?.error;
  // Fastify and its like give the status's name as `error`, and the cause as `message`.
  const cause = typeof body.error === 'string' && body.message ? body.message : inner;
  const upstream = stringOrEmpty(body.metadata?.provider_name);
  return (upstream && `${upstream}: `) + (cause ? innermostMessage(cause, depth + 1) : errorMessage(body));
}
