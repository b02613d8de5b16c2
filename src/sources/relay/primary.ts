import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { type WebSocket, WebSocketServer } from 'ws';
import { isSameToken, limitBodySize, randomToken } from '../../http/guards.js';
import { isLoopbackRequest } from '../../http/loopback.js';
import { type HttpServer, refuseUpgrade } from '../../http/server.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { serveAgentPorts } from './agent-ports.js';
import { LateAnswerRouter } from './late-answers.js';
import { loopbackOrigins, PLAIN_ORIGIN } from './origins.js';
import type { SessionKeyCheck } from './playground-auth.js';
import { acceptSecondaries, type Secondaries } from './secondaries.js';
import { connectRelayTab, RELAY_SOCKET_OPTIONS, type RelayParticipant, type RelayTab } from './tab.js';

/** How many tabs may be connected to one relay, including those that have not listed their tools yet. */
export const MAX_RELAY_TABS = 500;

/** Any site can try to connect, under any number of host names, so the warnings are limited. */
const MAX_REPORTED_REFUSALS = 50;

/**
 * Accepts tabs on a server's port, for this process and its secondaries. Returns the function that disconnects them
 * all.
 */
export function startPrimaryRelay(
  server: HttpServer,
  { origins, linkPort, onTab, warn, onExtensionRefused }: RelayParticipant,
  isSessionKey: SessionKeyCheck,
): () => void {
  const token = randomToken();
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, ...RELAY_SOCKET_OPTIONS });
  const connected = new Map<WebSocket, string>();
  const lateAnswers = new LateAnswerRouter();
  const refused = new Set<string>();
  const agentPorts = serveAgentPorts(server, (refusal) => {
    onExtensionRefused?.(refusal);
    secondaries.broadcast({ refusal });
  });
  if (linkPort) agentPorts.add(linkPort);
  const secondaries: Secondaries = acceptSecondaries(server, agentPorts, () => {
    for (const [socket, origin] of connected) if (!isAllowed(origin)) socket.close();
  });
  let isOpen = true;

  function isAllowed(origin: string): boolean {
    return isOpen && (origins.includes(origin) || secondaries.allowsOrigin(origin));
  }

  /** Any local program can forge an Origin header, so a playground tab must also have the session key. */
  function needsSessionKey(origin: string): boolean {
    return loopbackOrigins(server.port).includes(origin);
  }

  function refuse(origin: string): string {
    if (!PLAIN_ORIGIN.test(origin)) return 'Only pages of an http or https origin can use the relay.';
    const message = `A tab of ${origin} was refused. If you trust it, add --allow-origin ${origin}`;
    if (!refused.has(origin) && refused.size < MAX_REPORTED_REFUSALS) {
      refused.add(origin);
      warn(message);
      secondaries.broadcast({ warning: message });
    }
    return message;
  }

  function onReady(tab: RelayTab): void {
    secondaries.share(tab);
    if (origins.includes(tab.origin)) onTab(tab);
  }

  const requireLocal: MiddlewareHandler<{ Bindings: HttpBindings }> = async (context, next) =>
    isLoopbackRequest(context.env.incoming)
      ? next()
      : context.json({ message: 'The relay serves this machine only.' }, 403);

  server.app.on(['GET', 'OPTIONS'], '/bridge-token', requireLocal, (context) => {
    const origin = originOf(context.env.incoming);
    if (!isAllowed(origin)) return context.json({ message: refuse(origin) }, 403);
    if (needsSessionKey(origin))
      return context.json({ message: 'Open the playground by the link that pagewire printed.' }, 403);
    context.header('access-control-allow-origin', origin);
    context.header('access-control-allow-private-network', 'true');
    context.header('cache-control', 'no-store');
    return context.req.method === 'GET' ? context.json({ token }) : context.body(null, 204);
  });

  server.app.post('/', requireLocal, limitBodySize(), async (context) => {
    const isTaken = lateAnswers.deliver(context.env.incoming, await context.req.text());
    return context.body(null, isTaken ? 204 : 403);
  });

  server.app.get('/pagewire.page.js', requireLocal, async (context) =>
    context.body(await readFile(packageFilePath('dist/pagewire.page.js'), 'utf8'), 200, {
      'content-type': 'text/javascript; charset=utf-8',
      'cross-origin-resource-policy': 'cross-origin',
    }),
  );

  server.onUpgrade('/', (request, stream, head) => {
    const origin = request.headers.origin ?? '';
    const given = new URL(request.url ?? '', server.url).searchParams.get('token') ?? '';
    if (!isAllowed(origin)) refuse(origin);
    if (!isLoopbackRequest(request) || !isAllowed(origin)) return refuseUpgrade(stream, 403);
    if (!(needsSessionKey(origin) ? isSessionKey(given) : isSameToken(given, token))) return refuseUpgrade(stream, 401);
    if (connected.size >= MAX_RELAY_TABS) return refuseUpgrade(stream, 429);
    sockets.handleUpgrade(request, stream, head, (socket) => {
      connected.set(socket, origin);
      lateAnswers.expect(request, socket);
      socket.on('close', () => connected.delete(socket));
      connectRelayTab(socket, origin, { onTab: onReady, warn });
    });
  });

  return () => {
    isOpen = false;
    secondaries.close();
    agentPorts.close();
    for (const socket of connected.keys()) socket.terminate();
  };
}

/** The request's origin. A same-origin GET has no Origin header, but is marked by `Sec-Fetch-Site`. */
function originOf({ headers }: IncomingMessage): string {
  return headers.origin ?? (headers['sec-fetch-site'] === 'same-origin' ? `http://${headers.host}` : '');
}
