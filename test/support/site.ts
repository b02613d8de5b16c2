import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

/**
 * Serves test pages on loopback, under three origins.
 * A route is HTML, `{ body, type, headers, status }` or a request handler. Built files are under /dist/.
 */
export async function startSite() {
  const routes = new Map();
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const built = /^\/dist\/[\w.-]+\.js$/.test(pathname);
    const route = built ? { type: 'text/javascript', body: readFileSync(`.${pathname}`) } : routes.get(pathname);
    if (route === undefined) return void response.writeHead(404).end();
    if (typeof route === 'function') return void route(request, response);
    const { body, type = 'text/html', headers, status = 200 } = typeof route === 'string' ? { body: route } : route;
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers });
    response.end(type === 'text/html' ? `<!doctype html>${body}` : body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  const origin = `http://localhost:${port}`;
  let pages = 0;
  return {
    routes,
    origin,
    otherSite: `http://127.0.0.1:${port}`,
    insecure: `http://intranet.test:${port}`,
    /** Serves a route at a new path and returns its URL. */
    page(route, at = origin) {
      const path = `/page-${++pages}`;
      routes.set(path, route);
      return at + path;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `${port}`;
}
