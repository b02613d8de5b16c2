import type { Context } from 'hono';
import { cors } from 'hono/cors';
import type { ServerFlags } from '../../cli/flags/server.js';
import { messageOf, PagewireError } from '../../core/errors.js';
import { MAX_MODEL_REQUEST_SIZE } from '../../core/limits.js';
import { isObject } from '../../core/tool.js';
import { isOnThisMachine, type ModelSettings } from '../../host/model-settings.js';
import type { Server } from '../../host/server.js';
import { hasToken, limitBody } from '../../http/access.js';
import { readUrlOrFile } from '../../sources/cdp/url.js';
import { PROVIDERS } from '../agent/providers/by-name.js';
import { completeEndpoint } from '../agent/providers/endpoint.js';

const PATH = '/model';

/**
 * Passes a chat's requests on to the model, with the key. Returns the line that tells the user about it.
 * A page that is merely opened gets no access unless it is on this machine, where it is the user's own.
 */
export function mountModelProxy(
  server: Server,
  settings: ModelSettings,
  urls: readonly string[],
  { allowOrigin = [], allowedHost }: ServerFlags & { allowOrigin?: string[] },
): string {
  const opened = urls.map((typed) => new URL(readUrlOrFile(typed))).filter(isOnThisMachine);
  const origins = [...new Set([...allowOrigin, ...opened.map(({ origin }) => origin)])].filter(
    (each) => each !== 'null',
  );
  // Only a browser is bound to tell its true origin, and from another machine anything may call.
  const isShared = !server.hosts.isLoopback || Boolean(allowedHost?.length);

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
      if ((origin === undefined || isShared) && !hasToken(context, server.token))
        return context.json(
          { message: 'Send "Authorization: Bearer <token>" with the token that pagewire printed.' },
          401,
        );
      return next();
    },
    limitBody(MAX_MODEL_REQUEST_SIZE),
    (context) => forward(context, settings),
  );
  const who = origins.length ? `for pages of ${origins.join(', ')}` : 'for no page yet: name one with --allow-origin';
  return `  Model      ${server.url}${PATH}  (${settings.provider}, ${settings.apiKey ? 'with' : 'without'} a key; ${who})`;
}

async function forward(context: Context, { provider, endpoint, model, apiKey }: ModelSettings): Promise<Response> {
  const body: unknown = await context.req.json().catch(() => undefined);
  if (!isObject(body))
    throw new PagewireError('invalid_input', "The body must be a JSON object in the provider's format.");
  if (model) Object.assign(isObject(body.input) ? body.input : body, { model });
  const { route, headers } = PROVIDERS[provider];
  const answer = await fetch(completeEndpoint(endpoint, route), {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'text/event-stream', ...headers(apiKey) },
    body: JSON.stringify(body),
    // A redirect would take the key to a host that the user did not name.
    redirect: 'error',
    signal: context.req.raw.signal,
  }).catch((error: Error) => {
    throw new PagewireError('unavailable', `pagewire can't reach --model-url: ${messageOf(error.cause ?? error)}`);
  });
  const passed = { 'content-type': answer.headers.get('content-type') ?? 'text/plain', 'cache-control': 'no-store' };
  if (answer.ok) return new Response(answer.body, { status: answer.status, headers: passed });
  // Some servers quote the key that they refuse.
  const refusal = await answer.text();
  return new Response(apiKey ? refusal.replaceAll(apiKey, '[key]') : refusal, {
    status: answer.status,
    headers: passed,
  });
}
