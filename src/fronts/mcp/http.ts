import type { HttpBindings } from '@hono/node-server';
import { createMcpHandler, isLegacyRequest, type Server } from '@modelcontextprotocol/server';
import type { MiddlewareHandler } from 'hono';
import type { RefusedCall } from '../../core/refused-request.js';
import { readStartOfBody } from '../../http/json-body.js';
import type { HttpServer } from '../../http/server.js';
import { logRefusedCall } from '../../hub/unresolved-calls.js';
import { LegacyHttpSessions, MAX_MCP_SESSIONS } from './legacy-sessions.js';
import { onToolListChange } from './list-changes.js';
import { parseMcpMessage, RefusedMessage, refusedCallsAtEdges } from './parse-message.js';
import { createMcpServer, type McpOptions } from './server.js';

/** Serves Streamable HTTP at /mcp, to clients of every revision. */
export function mountMcp({ app }: HttpServer, access: MiddlewareHandler, options: McpOptions): void {
  const create = (lastsFor: McpOptions['lastsFor']): Server =>
    createMcpServer({ ...options, lastsFor, onOwnListChange: toolsChanged });
  const sessions = new LegacyHttpSessions(() => create('session'));
  const sessionless = createMcpHandler(() => create('request'), {
    legacy: 'reject',
    maxSubscriptions: MAX_MCP_SESSIONS,
  });
  function toolsChanged(): void {
    sessions.toolsChanged();
    sessionless.notify.toolsChanged();
  }
  onToolListChange(options.hub, toolsChanged);

  function logRefused(calls: readonly RefusedCall[]): void {
    for (const call of calls) logRefusedCall(options.hub, call, 'MCP client');
  }
  const logTooLarge: MiddlewareHandler = async (context, next) => {
    await next();
    if (context.res.status === 413)
      logRefused(refusedCallsAtEdges(await readStartOfBody(context), Buffer.alloc(0), 'size'));
  };

  app.all('/mcp', logTooLarge, access, async (context) => {
    const isPost = context.req.method === 'POST';
    const parsedBody = isPost ? parseMcpMessage(Buffer.from(await context.req.arrayBuffer())) : undefined;
    if (parsedBody instanceof RefusedMessage) {
      logRefused(parsedBody.calls);
      return context.json({ ...parsedBody.response, id: parsedBody.response.id ?? null }, 400);
    }
    const request = context.req.raw;
    if (!(await isLegacyRequest(request, parsedBody))) return sessionless.fetch(request, { parsedBody });
    return sessions.fetch(request, parsedBody, (context.env as HttpBindings).outgoing);
  });
}
