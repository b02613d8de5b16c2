import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context, Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import type { JsonObject } from '../../core/tool.js';
import { packageFile } from '../../node/package-file.js';
import { APP, SERVICE_WORKER, type Settings } from '../../wordpress/paths.js';
import { RUNTIME_NAME } from './runtime-packages.js';

export interface Assets {
  /** The folder that `ensureRuntime` made. */
  runtime: string;
  /** The zip that new sites are made from, if not the runtime's own. */
  release?: string;
  blueprint?: JsonObject;
}

const RUNTIME = `${APP}/runtime/${RUNTIME_NAME}`;
const FRESH = 'no-cache';
const FOR_GOOD = 'max-age=31536000, immutable';

/** Serves the shell at `/`, and what it loads. Requests wait for `assets`, so a tab can open during the set-up. */
export function mountPlayground(app: Hono, assets: () => Promise<Assets>): void {
  const shipped = packageFile('dist/playground');
  app.get('/', (context) => {
    // A page that framed the shell could trick the person into clicks.
    context.header('content-security-policy', "frame-ancestors 'none'");
    return send(context, shipped, 'index.html', FRESH);
  });
  app.get(SERVICE_WORKER, (context) => send(context, shipped, 'service-worker.js', FRESH));
  app.get(`${APP}/settings.json`, async (context) => {
    const { release, blueprint } = await assets();
    const releaseUrl = release ? `${APP}/release.zip` : `${RUNTIME}/wordpress.zip`;
    return context.json({ runtimeUrl: RUNTIME, releaseUrl, blueprint } satisfies Settings, 200, {
      'cache-control': 'no-store',
    });
  });
  app.get(`${APP}/release.zip`, async (context) => {
    const { release } = await assets();
    return release ? context.body(await readFile(release), 200, { 'cache-control': 'no-store' }) : context.notFound();
  });
  app.get(`${RUNTIME}/:path{.+}`, async (context) =>
    send(context, (await assets()).runtime, context.req.param('path'), FOR_GOOD),
  );
  app.get(`${APP}/:name`, (context) => send(context, shipped, context.req.param('name'), FRESH));
}

async function send(context: Context, folder: string, path: string, caching: string): Promise<Response> {
  const isWithin = !path.split(/[/\\]/).includes('..');
  const bytes = isWithin && (await readFile(join(folder, path)).catch(() => undefined));
  if (!bytes) return context.notFound();
  return context.body(bytes, 200, {
    'content-type': getMimeType(path) ?? 'text/plain; charset=utf-8',
    'cache-control': caching,
    'x-content-type-options': 'nosniff',
  });
}
