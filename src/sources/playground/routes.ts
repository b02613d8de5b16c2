import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Context } from 'hono';
import { every } from 'hono/combine';
import { getMimeType } from 'hono/utils/mime';
import { PagewireError } from '../../core/errors.js';
import { bearerToken, limitBodySize, randomToken, requireSameOrigin } from '../../http/guards.js';
import type { HttpServer } from '../../http/server.js';
import type { PlaygroundSettings } from '../../protocol/playground/http-api.js';
import { PLAYGROUND_PATH, SERVICE_WORKER_PATH } from '../../protocol/playground/paths.js';
import { PHP_VERSIONS, type SiteVersions } from '../../protocol/playground/versions.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { cacheFolder } from './cache.js';
import type { MountedFolder } from './mount.js';
import { phpFolderName, RUNTIME_FOLDER_NAME } from './runtime-packages.js';
import type { VersionChooser } from './versions.js';

/** What the playground's routes serve besides the shell's own files. */
export interface ServedAssets {
  /** Resolves to the folder that `ensureRuntime` made, once all that the first site needs is there. */
  runtime(): Promise<string>;
  /** Resolves to the folder with a PHP version other than the runtime's own. */
  php(version: string): Promise<string>;
  versions: VersionChooser;
  mounts: readonly MountedFolder[];
  blueprint?: JsonObject;
}

const RUNTIME = `${PLAYGROUND_PATH}/runtime/${RUNTIME_FOLDER_NAME}`;
const REVALIDATE = 'no-cache';
const IMMUTABLE = 'max-age=31536000, immutable';
const NO_STORE = 'no-store';

/** Serves the shell at `/`, and what it loads. Requests wait for the runtime, so a tab can open during the set-up. */
export function servePlayground(
  { app, hosts }: HttpServer,
  assets: ServedAssets,
  isSessionKey: (given: string) => boolean,
): void {
  const { runtime, versions, mounts, blueprint } = assets;
  const shipped = packageFilePath('dist/playground');
  const isAuthorized = (context: Context): boolean => isSessionKey(bearerToken(context));
  const fromOwnPage = every(requireSameOrigin(hosts), limitBodySize());
  const guard = every(fromOwnPage, async (context, next) => (isAuthorized(context) ? next() : unauthorized(context)));
  // The releases and PHP builds whose URLs tabs have been given. A release may be the user's own zip, so its URL is
  // random.
  const releaseIds = new Map<string, string>();
  const phpFolders = new Map<string, string>();

  app.get('/', (context) => {
    // A page that framed the shell could trick the person into clicks.
    context.header('content-security-policy', "frame-ancestors 'none'");
    return sendFile(context, shipped, 'index.html', REVALIDATE);
  });
  app.get(SERVICE_WORKER_PATH, (context) => sendFile(context, shipped, 'service-worker.js', REVALIDATE));
  app.get(`${PLAYGROUND_PATH}/settings.json`, async (context) => {
    await runtime();
    const addons = mounts.map(({ addon, folder }) => ({ ...addon, folder }));
    // A Blueprint may hold passwords and licence keys.
    const settings: PlaygroundSettings = isAuthorized(context)
      ? { runtimeUrl: RUNTIME, blueprint, mounts: addons, isAuthorized: true }
      : { runtimeUrl: RUNTIME, mounts: [], isAuthorized: false };
    return context.json(settings, 200, { 'cache-control': NO_STORE });
  });

  app.post(`${PLAYGROUND_PATH}/versions`, guard, async (context) => {
    const { release, php, notices } = await versions.choose(await context.req.json());
    if (release && !releaseIds.has(release)) releaseIds.set(release, randomToken());
    const releaseUrl = release ? `${PLAYGROUND_PATH}/releases/${releaseIds.get(release)}` : `${RUNTIME}/wordpress.zip`;
    return context.json({ releaseUrl, php, notices } satisfies SiteVersions);
  });
  app.get(`${PLAYGROUND_PATH}/releases/:id`, async (context) => {
    const [release] = [...releaseIds].find(([, id]) => id === context.req.param('id')) ?? [];
    return release ? context.body(await readFile(release), 200, { 'cache-control': NO_STORE }) : context.notFound();
  });

  app.post(`${PLAYGROUND_PATH}/php`, fromOwnPage, async (context) => {
    const { php } = await context.req.json();
    if (!PHP_VERSIONS.includes(php))
      throw new PagewireError('invalid_input', `The site is for PHP ${php}, which is not here. Update pagewire.`);
    // A saved site opens in any tab, but only an authorized one may start a download.
    if (!isAuthorized(context) && !existsSync(join(cacheFolder(), phpFolderName(php)))) return unauthorized(context);
    phpFolders.set(phpFolderName(php), await assets.php(php));
    return context.json({ url: `${PLAYGROUND_PATH}/php/${phpFolderName(php)}` });
  });
  app.get(`${PLAYGROUND_PATH}/php/:folder/:name`, (context) => {
    const folder = phpFolders.get(context.req.param('folder'));
    return folder ? sendFile(context, folder, context.req.param('name'), IMMUTABLE) : context.notFound();
  });

  app.post(`${PLAYGROUND_PATH}/mounts`, guard, async (context) => {
    const { folder, cursor } = await context.req.json();
    const mount = mounts.find((each) => each.folder === folder);
    if (!mount) return context.json({ message: 'That is not mounted.' }, 404);
    const zip = mount.changesSince(`${cursor}`);
    return zip ? context.body(zip) : context.body(null, 204);
  });

  app.get(`${RUNTIME}/:path{.+}`, async (context) =>
    sendFile(context, await runtime(), context.req.param('path'), IMMUTABLE),
  );
  // A site's URL reaches the server only from a client without the service worker, so it gets an explanation.
  app.get('/:scope{scope:.+}', (context) =>
    context.text(
      "A site lives in the playground's tab, and only that browser can open its pages. Use playground_navigate or playground_request.",
      404,
    ),
  );
  app.get(`${PLAYGROUND_PATH}/:name`, (context) => sendFile(context, shipped, context.req.param('name'), REVALIDATE));
}

function unauthorized(context: Context): Response {
  return context.json({ message: 'Open the playground by the link that pagewire printed.' }, 401);
}

async function sendFile(context: Context, folder: string, path: string, caching: string): Promise<Response> {
  const isWithin = !path.split(/[/\\]/).includes('..');
  const bytes = isWithin && (await readFile(join(folder, path)).catch(ignore()));
  if (!bytes) return context.notFound();
  return context.body(bytes, 200, {
    'content-type': getMimeType(path) ?? 'text/plain; charset=utf-8',
    'cache-control': caching,
    'x-content-type-options': 'nosniff',
  });
}
