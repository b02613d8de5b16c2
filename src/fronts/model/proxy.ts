import type { Context } from 'hono';
import { cors } from 'hono/cors';
import { PagewireError } from '../../core/errors.js';
import { hasToken, limitBodySize } from '../../http/guards.js';
import { readTextBody } from '../../http/json-body.js';
import type { HttpServer } from '../../http/server.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { PROVIDERS, type ProviderName } from '../agent/providers/by-name.js';
import { resolveEndpointUrl } from '../agent/providers/endpoint.js';
import { modelHttpError } from '../agent/providers/errors.js';

/** The size of a request to the model proxy at /model, in bytes. */
export const MAX_MODEL_REQUEST_SIZE = 16_777_216;

const PATH = '/model';

/** Which language model to use, and its API key. */
export interface ModelSettings {
  provider: ProviderName;
  endpoint: string;
  model?: string;
  apiKey?: string;
  /** What to tell the user when the server refuses access: which environment variable to set or check. */
  keyAdvice: string;
}

/** Who may use the model proxy at /model. */
export interface ModelProxyAuth {
  /** The origins whose pages may use the model without the token. */
  origins: readonly string[];
  token: string;
  /** Other machines can reach the server. Only browsers send a true Origin, so everyone then needs the token. */
  isShared: boolean;
}

/** Serves /model, which forwards a chat's requests to the model with the API key, so that the page needs none. */
export function mountModelProxy(
  server: HttpServer,
  settings: ModelSettings,
  { origins, token, isShared }: ModelProxyAuth,
): void {
  // Every page may read the answer, which for all but the named ones is the reason for the refusal.
  server.app.use(PATH, cors({ origin: (origin) => origin, allowMethods: ['POST'], credentials: false }));
  server.app.post(
    PATH,
    async (context, next) => {
      const origin = context.req.header('origin');
      if (origin !== undefined && !origins.includes(origin))
        return context.json(
          {
            message: `Pages of ${origin} may not use this model. To let them, start pagewire with --allow-origin ${origin}`,
          },
          403,
        );
      if ((origin === undefined || isShared) && !hasToken(context, token))
        return context.json(
          { message: 'Send "Authorization: Bearer <token>" with the token that pagewire printed.' },
          401,
        );
      return next();
    },
    limitBodySize(MAX_MODEL_REQUEST_SIZE),
    (context) => forward(context, settings),
  );
}

function parseJsonObject(text: string): JsonObject {
  try {
    const body: unknown = JSON.parse(text);
    if (isObject(body)) return body;
  } catch (error) {
    logIgnored(error);
  }
  throw new PagewireError('invalid_input', "The body must be a JSON object in the provider's format.");
}

async function forward(context: Context, settings: ModelSettings): Promise<Response> {
  const { provider, endpoint, model, apiKey, keyAdvice } = settings;
  const body = parseJsonObject(await readTextBody(context));
  if (model) Object.assign(isObject(body.input) ? body.input : body, { model });
  const { route, headers } = PROVIDERS[provider];
  const answer = await fetch(resolveEndpointUrl(endpoint, route), {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'text/event-stream', ...headers(apiKey) },
    body: JSON.stringify(body),
    // A redirect would take the key to a host that the user did not name.
    redirect: 'error',
    signal: context.req.raw.signal,
  }).catch((error: Error) => {
    throw new PagewireError('unavailable', `pagewire can't reach --model-url: ${errorMessage(error.cause ?? error)}`);
  });
  const passed = { 'content-type': answer.headers.get('content-type') ?? 'text/plain', 'cache-control': 'no-store' };
  if (answer.ok) return new Response(answer.body, { status: answer.status, headers: passed });
  // Some servers quote the key that they refuse.
  const text = await answer.text();
  const said = apiKey ? text.replaceAll(apiKey, '[key]') : text;
  const { code, detail } = modelHttpError(answer.status, passed['content-type'].includes('html') ? '' : said);
  if (code !== 'unauthorized') return new Response(said, { status: answer.status, headers: passed });
  const error = { message: `${keyAdvice} The model's server said: ${detail}` };
  return Response.json({ error }, { status: answer.status, headers: { 'cache-control': 'no-store' } });
}
