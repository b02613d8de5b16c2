import type { HttpBindings } from '@hono/node-server';
import { createMcpHandler, isLegacyRequest, type Server } from '@modelcontextprotocol/server';
import type { MiddlewareHandler } from 'hono';
import { MAX_MCP_SESSIONS } from '../../core/limits.js';
import type { HttpServer } from '../../http/server.js';
import { onListChange } from './list-changes.js';
import { Refusal, readMessage } from './read-message.js';
import { createMcpServer, type McpOptions } from './server.js';
import { Sessions } from './sessions.js';

/** Serves Streamable HTTP at /mcp, to clients of every revision. */
export function mountMcp({ app }: HttpServer, access: MiddlewareHandler, options: McpOptions): void {
  const create = (lastsFor: McpOptions['lastsFor']): Server =>
    createMcpServer({ ...options, lastsFor, onOwnListChange: toolsChanged });
  const sessions = new Sessions(() => create('session'));
  const sessionless = createMcpHandler(() => create('request'), {
    legacy: 'reject',
    maxSubscriptions: MAX_MCP_SESSIONS,
  });
  function toolsChanged(): void {
    sessions.toolsChanged();
    sessionless.notify.toolsChanged();
  }
  onListChange(options.hub, toolsChanged);

  app.all('/mcp', access, async (context) => {
    const isPost = context.req.method === 'POST';
    const parsedBody = isPost ? readMessage(Buffer.from(await context.req.arrayBuffer())) : undefined;
    if (parsedBody instanceof Refusal)
      return context.json({ ...parsedBody.response, id: parsedBody.response.id ?? null }, 400);
    const request = context.req.raw;
    if (!(await isLegacyRequest(request, parsedBody))) return sessionless.fetch(request, { parsedBody });
    return sessions.fetch(request, parsedBody, (context.env as HttpBindings).outgoing);
  });
}
