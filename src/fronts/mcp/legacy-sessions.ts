import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type RequestId,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { ignore } from '../../util/ignore.js';

/** How many MCP sessions over HTTP may be open at once, and as many subscriptions of clients without a session. */
export const MAX_MCP_SESSIONS = 1000;
/** How long an MCP session over HTTP is kept with no request or stream open. */
export const MAX_SESSION_IDLE_MS = 1_800_000;

interface Session {
  server: Server;
  transport: WebStandardStreamableHTTPServerTransport;
  openRequests: number;
  expiry?: NodeJS.Timeout;
}

/**
 * The HTTP sessions of clients of MCP revisions before 2026-07-28, which get list changes and elicitation only in one.
 */
export class LegacyHttpSessions {
  /** Ordered from the least to the most recently used. */
  readonly #sessions = new Map<string, Session>();
  readonly #createServer: () => Server;

  constructor(createServer: () => Server) {
    this.#createServer = createServer;
  }

  /** `connection` tells when the client has its answer, or has gone. */
  async fetch(request: Request, body: unknown, connection: ServerResponse): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (!id && !this.#makeRoom())
      return errorResponse(429, `${MAX_MCP_SESSIONS} clients are connected, which is the limit.`);
    const session = id ? this.#sessions.get(id) : await this.#open();
    if (!session) return errorResponse(404, 'The session has ended. Initialize a new one.');
    const messages = [body].flat();

    clearTimeout(session.expiry);
    session.openRequests++;
    const response = await session.transport.handleRequest(request, { parsedBody: body });
    const onClose = (): void => {
      // No answer can reach a client that has hung up, so its calls are canceled.
      if (response.ok && !connection.writableEnded)
        for (const { id } of messages.filter(isJSONRPCRequest)) cancel(session, id);
      this.#release(session);
    };
    if (connection.closed) onClose();
    else connection.once('close', onClose);
    // A canceled request gets no answer, and its stream would stay open for one.
    for (const { method, params } of messages.filter(isJSONRPCNotification))
      if (method === 'notifications/cancelled') session.transport.closeSSEStream(params?.requestId as RequestId);
    return response;
  }

  toolsChanged(): void {
    for (const { server } of this.#sessions.values()) server.sendToolListChanged().catch(ignore());
  }

  async #open(): Promise<Session> {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#sessions.set(id, session),
    });
    const session: Session = { server: this.#createServer(), transport, openRequests: 0 };
    session.server.onclose = () => {
      clearTimeout(session.expiry);
      this.#sessions.delete(transport.sessionId ?? '');
    };
    await session.server.connect(transport);
    return session;
  }

  #release(session: Session): void {
    if (--session.openRequests) return;
    const { sessionId = '' } = session.transport;
    if (!this.#sessions.delete(sessionId)) return void session.server.close();
    this.#sessions.set(sessionId, session);
    session.expiry = setTimeout(() => session.server.close(), MAX_SESSION_IDLE_MS).unref();
  }

  /** Most clients never close their session, so the one that has been idle longest is closed for a new one. */
  #makeRoom(): boolean {
    if (this.#sessions.size < MAX_MCP_SESSIONS) return true;
    const idle = [...this.#sessions.values()].find(({ openRequests }) => !openRequests);
    void idle?.server.close();
    return Boolean(idle);
  }
}

function cancel({ transport }: Session, requestId: RequestId): void {
  transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
  transport.closeSSEStream(requestId);
}

function errorResponse(status: number, message: string): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status });
}
