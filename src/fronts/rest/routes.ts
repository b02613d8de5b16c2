import type { MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { requireSameOrigin } from '../../http/guards.js';
import type { HttpServer } from '../../http/server.js';
import { closePage, openPage } from '../../hub/clients/open-page.js';
import type { Hub } from '../../hub/hub.js';
import { pageBody, pagesBody, toolsBody } from './bodies.js';
import { builtInOperations } from './built-in-tools.js';
import { customToolsOperations } from './custom-tools.js';
import { eventsOperation } from './events.js';
import { invokeOperation } from './invoke.js';
import { needsToken, openApiDocument, type RestOperation, refuseUnknownInput, withBody } from './operation.js';
import { logRefusedBodies } from './refused-calls.js';
import { Health, OpenedPage, Pages, PageToOpen, Problem, Tools } from './schemas.js';
import { restSessionOf } from './sessions.js';

/** Kernel's hosted service, and so its SDKs, put this before each path. Any id stands for this server's browsers. */
const HOSTED_PREFIX = '/browsers/:browser';
const FLAG = z.stringbool().optional();

/**
 * Adds the REST API and its OpenAPI document to a server. `access` is the guard that each request to /webmcp/ has to
 * pass.
 */
export function mountRest(
  { app, hosts }: HttpServer,
  access: MiddlewareHandler,
  hub: Hub,
  { allowCustomTools = false } = {},
): void {
  const operations: RestOperation[] = [
    {
      id: 'listTools',
      method: 'get',
      path: '/webmcp/tools',
      summary: 'List the tools of every tab and frame, sorted by window, tab, frame and name.',
      parameters: { exclude_custom: { type: 'boolean', default: false } },
      answers: { 200: ['The tools.', Tools], 400: ['exclude_custom is not true or false.', Problem] },
      async handle(context) {
        const { success, data: excludes } = FLAG.safeParse(context.req.query('exclude_custom'));
        if (!success) return context.json({ message: 'exclude_custom must be true or false.' }, 400);
        await hub.reconnect();
        const wanted = hub.tools().filter(({ siteTool }) => !excludes || siteTool?.kind !== 'custom');
        return context.json(await toolsBody(wanted));
      },
    },
    invokeOperation(hub),
    ...customToolsOperations(hub, allowCustomTools),
    ...pageOperations(hub),
    ...builtInOperations(hub),
    eventsOperation(hub),
    {
      id: 'checkHealth',
      method: 'get',
      path: '/healthz',
      summary: 'See that the server is up.',
      answers: { 200: ['It is up.', Health] },
      handle: (context) => context.json({ status: 'ok' }),
    },
  ];

  for (const operation of operations) {
    const { method, tool } = operation;
    if (tool)
      app.on(method, [routeOf(operation), HOSTED_PREFIX + routeOf(operation)], logRefusedBodies(hub, tool.name));
  }
  app.use('/webmcp/*', access).use(`${HOSTED_PREFIX}/webmcp/*`, access);
  for (const operation of operations) {
    const path = routeOf(operation);
    if (needsToken(operation))
      app.on(operation.method, [path, HOSTED_PREFIX + path], refuseUnknownInput(operation), operation.handle);
    else app.on(operation.method, path, requireSameOrigin(hosts), operation.handle);
  }
  app.on('get', ['/openapi.json', '/webmcp/openapi.json'], requireSameOrigin(hosts), (context) =>
    context.json(openApiDocument(operations)),
  );
}

/** The path as Hono writes its parameters. */
function routeOf({ path }: RestOperation): string {
  return path.replace(/\{(\w+)\}/g, ':$1');
}

function pageOperations(hub: Hub): RestOperation[] {
  return [
    {
      id: 'listPages',
      method: 'get',
      path: '/webmcp/pages',
      summary: 'List the open tabs.',
      answers: { 200: ['The tabs, oldest first.', Pages] },
      async handle(context) {
        await hub.reconnect();
        return context.json(pagesBody(hub));
      },
    },
    {
      id: 'openPage',
      method: 'post',
      path: '/webmcp/pages',
      summary: 'Open a URL in a new tab.',
      answers: {
        201: ['The page has loaded, and is ready.', OpenedPage],
        403: ['The Host, the Origin or the URL is not allowed.', Problem],
        409: ['An identical request was abandoned. This one opened nothing, and the next will.', Problem],
        429: ['Too many tabs are open.', Problem],
        502: ['The browser or the page could not be reached.', Problem],
      },
      ...withBody(PageToOpen, async (context, { url }) => {
        const { signal } = context.req.raw;
        const opened = await openPage(hub, restSessionOf(hub, context), url, { signal, withHints: true });
        if (signal.aborted) return context.body(null, 204);
        const page = pageBody(hub, opened.page);
        const { tools, notes: leftOut = [] } = await toolsBody(hub.tools(opened.page));
        const notes = [...leftOut, ...opened.notes];
        return context.json({ page, tools, ...(notes.length && { notes }) }, 201);
      }),
    },
    {
      id: 'closePage',
      method: 'delete',
      path: '/webmcp/pages/{tab_id}',
      summary: 'Close a tab.',
      answers: {
        204: ['It is closed.'],
        403: ['The Host or the Origin is not allowed, or only its user can close this tab.', Problem],
        404: ['There is no such tab.', Problem],
      },
      async handle(context) {
        const session = restSessionOf(hub, context, { hasRoomForNotes: false });
        await closePage(hub, session, context.req.param('tab_id') ?? '');
        return context.body(null, 204);
      },
    },
  ];
}
