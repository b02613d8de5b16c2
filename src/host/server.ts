import { every } from 'hono/combine';
import { PagewireError } from '../core/errors.js';
import { mountMcp } from '../fronts/mcp/http.js';
import { mountModelProxy } from '../fronts/model/proxy.js';
import { isCustomToolUpload } from '../fronts/rest/custom-tools.js';
import { mountInspector } from '../fronts/rest/inspector-routes.js';
import { mountRest } from '../fronts/rest/routes.js';
import { limitBodySize, randomToken, requireSameOrigin, requireToken } from '../http/guards.js';
import { type HttpServer, PortTakenError, startHttpServer } from '../http/server.js';
import { isLoopbackUrl } from '../util/origin.js';
import type { HostContext, HostOptions } from './host-context.js';
import type { Addresses } from './options.js';

/** The size of a request that adds custom tools, in bytes. JSON's escapes can double the size of their source. */
export const MAX_CUSTOM_BODY_SIZE = 16_777_216;

/** A host's HTTP server, with the addresses to tell the user. */
export interface HostServer extends HttpServer {
  addresses: Pick<Addresses, 'url' | 'token' | 'inspectorUrl'>;
  /** Serves a model at /model. Returns the origins whose pages may use it. */
  addModel(model: NonNullable<HostOptions['model']>, opened: readonly URL[]): string[];
}

/**
 * Starts a host's one HTTP server, with MCP, REST and the inspector. With `mayBeTaken`, it resolves to undefined if the
 * port is in use.
 */
export async function startServer(
  { hub, options, port, warn, onClose }: HostContext,
  { mayBeTaken = false } = {},
): Promise<HostServer | undefined> {
  const { host, allowedHosts, token: chosen, allowCustomTools } = options.serve ?? {};
  const token = chosen?.trim() || randomToken();
  if (!/^[ -~]+$/.test(token)) {
    const message = 'The token (PAGEWIRE_TOKEN) travels in an HTTP header, so give it ASCII characters only.';
    throw new PagewireError('invalid_input', message);
  }
  const server = await startHttpServer({ port, host, allowedHosts }).catch((error) => {
    if (!mayBeTaken || !(error instanceof PortTakenError)) throw error;
  });
  if (!server) return undefined;
  onClose(server.close);
  hub.policy.ownServers?.push(server.hosts);

  const personToken = randomToken();
  // The playground's own page is at the root.
  const inspectorPath = options.playground ? '/inspector' : '/';
  const [limitAny, limitSource] = [limitBodySize(), limitBodySize(MAX_CUSTOM_BODY_SIZE)];
  const access = every(requireSameOrigin(server.hosts), requireToken(token, personToken), (context, next) =>
    (isCustomToolUpload(context) ? limitSource : limitAny)(context, next),
  );
  mountMcp(server, access, { hub, directTools: options.directTools });
  mountRest(server, access, hub, { allowCustomTools });
  mountInspector(server, { hub, access, personToken, paths: [inspectorPath] });
  if (!server.hosts.isLoopback)
    warn('Other machines can reach this server, and plain HTTP shows them the token. Put TLS in front of it.');

  return {
    ...server,
    addresses: { url: server.url, token, inspectorUrl: `${server.url}${inspectorPath}#token=${personToken}` },
    addModel(model, opened) {
      // A page that is merely opened gets no access unless it is on this machine, where it is the user's own.
      const own = opened.filter(isLoopbackUrl).map(({ origin }) => origin);
      const origins = [...new Set([...(model.origins ?? []), ...own])].filter((each) => each !== 'null');
      const isShared = !server.hosts.isLoopback || Boolean(allowedHosts?.length);
      mountModelProxy(server, model, { origins, token, isShared });
      return origins;
    },
  };
}
