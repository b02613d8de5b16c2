import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { serve } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';

const folder = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * Serves the example shop on a free loopback port, with pagewire's page scripts under /dist/.
 * `model` is the chat's `{endpoint, provider}`, or a promise of them.
 */
export async function startShop(model = {}) {
  const app = new Hono().use('/dist/*', serveStatic({ root: folder('..') })).use(serveStatic({ root: folder('shop') }));
  app.get('/model.json', async (context) => context.json(await model));
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  return { app, url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
}
