import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { TrieRouter } from 'hono/router/trie-router';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { type ErrorCode, PagewireError } from '../core/errors.js';
import { errorMessage } from '../util/error-message.js';
import { AllowedHosts, parseAllowedHost } from './allowed-hosts.js';
import { requireAllowedHost } from './guards.js';
import { createCountedResponseClass } from './unread-responses.js';

/** The total size, in bytes, of HTTP responses and events that clients have not read yet. */
export const MAX_UNREAD_RESPONSES_SIZE = 536_870_912;

/** Where the HTTP server listens, and which names it answers to. */
export interface ListenOptions {
  /** 0 picks a free one. */
  port: number;
  /** The address to bind; loopback by default. */
  host?: string;
  /** More names to answer to, such as a tunnel's. */
  allowedHosts?: readonly string[];
  /** The bytes that all responses together may hold while their clients don't read them. */
  maxUnreadSize?: number;
}

/** Handles a WebSocket upgrade request, as a listener of Node's `upgrade` event does. */
export type UpgradeHandler = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** A listening HTTP server, to which fronts and sources add their routes. */
export interface HttpServer {
  /** Checks Host on every request. Each route adds its own checks of Origin, token and body size. */
  readonly app: Hono;
  readonly hosts: AllowedHosts;
  readonly port: number;
  /** The base URL, without a trailing slash. */
  readonly url: string;
  /** Handles the WebSocket upgrades of one path, after their Host has been checked. */
  onUpgrade(path: string, handler: UpgradeHandler): void;
  /** Ends every connection too. */
  close(): Promise<void>;
}

const STATUS_OF_CODE: Record<ErrorCode, ContentfulStatusCode> = {
  invalid_input: 400,
  denied: 403,
  unknown_tool: 404,
  unknown_page: 404,
  repeated_call: 409,
  over_limit: 429,
  unavailable: 502,
  outcome_unknown: 504,
};

/** Longer than proxies keep an idle connection, so that none sends a call down one that is just closing. */
const KEEP_ALIVE_MS = 130_000;

/** The server could not start because its port is in use. */
export class PortTakenError extends PagewireError {
  constructor(port: number) {
    super('unavailable', `Port ${port} is taken. Choose another with --port, or --port 0 for any free one.`);
  }
}

/** Starts a server without routes. It answers a thrown `PagewireError` with the HTTP status for its code. */
export async function startHttpServer({
  port,
  host = '127.0.0.1',
  allowedHosts = [],
  maxUnreadSize = MAX_UNREAD_RESPONSES_SIZE,
}: ListenOptions): Promise<HttpServer> {
  const allowed = allowedHosts.map(parseAllowedHost);
  // Unlike the default router, this one takes new routes after the first request.
  const app = new Hono({ router: new TrieRouter(), strict: false });
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, ServerResponse: createCountedResponseClass(maxUnreadSize) },
    getRequestListener(app.fetch),
  );
  await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'EADDRINUSE') throw new PortTakenError(port);
    throw new PagewireError('unavailable', `Can't listen on ${host}:${port} (${cause.code}). Check --host and --port.`);
  });
  const bound = (server.address() as AddressInfo).port;
  const hosts = new AllowedHosts(host, bound, allowed);

  app.use(requireAllowedHost(hosts));
  app.notFound((context) => context.json({ message: `There is no ${context.req.method} ${context.req.path}.` }, 404));
  app.onError((cause, context) => context.json({ message: errorMessage(cause) }, statusOf(cause)));

  const upgrades = new Map<string, UpgradeHandler>();
  const upgraded = new Set<Duplex>();
  const takeUpgrade: UpgradeHandler = (request, socket, head) => {
    upgraded.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => upgraded.delete(socket));
    const handler = upgrades.get(request.url?.split('?')[0] ?? '');
    if (!hosts.hasHost(request.headers.host)) refuseUpgrade(socket, 403);
    else if (handler) handler(request, socket, head);
    else refuseUpgrade(socket, 404);
  };

  return {
    app,
    hosts,
    port: bound,
    url: hosts.url,
    onUpgrade(path, handler) {
      // Without a listener, Node serves a request that offers an upgrade (Java's h2c) as a plain one.
      if (!upgrades.size) server.on('upgrade', takeUpgrade);
      upgrades.set(path, handler);
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      for (const socket of upgraded) socket.destroy();
      await closed;
    },
  };
}

function statusOf(cause: Error): ContentfulStatusCode {
  if (cause instanceof PagewireError) return STATUS_OF_CODE[cause.code];
  return cause instanceof HTTPException ? cause.status : 500;
}

/** Answers a WebSocket upgrade request with an HTTP error status, and closes the socket. */
export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
    socket.destroy(),
  );
}
