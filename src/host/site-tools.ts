import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PagewireError } from '../core/errors.js';
import { cacheFolder } from '../sources/playground/cache.js';
import { UrlPatternCache } from '../tools/custom/pattern-cache.js';
import { SiteTools } from '../tools/folder/site-tools.js';
import { expandHome } from '../util/node/home.js';
import { isPathInside } from '../util/node/is-path-inside.js';
import type { HostOptions } from './host-context.js';

/**
 * Creates the store of saved and custom tools. Returns undefined where there is neither a folder nor a server to post
 * them to.
 */
export function createSiteTools({
  siteTools: typed,
  serve,
  downloads,
  warn = () => {},
}: HostOptions): SiteTools | undefined {
  if (typed === undefined) return serve && new SiteTools(undefined, warn);
  const root = resolve(typed.trim());
  const stats = statSync(root, { throwIfNoEntry: false });
  // An unset shell variable must not make tools of the current folder's scripts.
  if (!typed.trim() || (stats && !stats.isDirectory()))
    throw new PagewireError('invalid_input', `"${typed}" is not a folder. Give --site-tools one, which may be new.`);
  if (downloads !== undefined && isPathInside(root, downloads)) {
    const cause =
      '--downloads lies in the folder of --site-tools, where a script that a page downloads would be a tool';
    throw new PagewireError('invalid_input', `${cause}. Keep the two apart.`);
  }
  if (!stats) warn(`There is no folder ${root} yet. It is made when the first tool is saved.`);
  const cache = expandHome(process.env.PAGEWIRE_TOOL_CACHE?.trim()) || join(cacheFolder(), 'custom-tools');
  return new SiteTools(root, warn, new UrlPatternCache(resolve(cache)));
}
