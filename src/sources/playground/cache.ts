import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { ignore } from '../../util/ignore.js';
import { expandHome } from '../../util/node/home.js';
import { isProcessRunning } from '../../util/node/is-process-running.js';

const SCRATCH = 'unfinished-';
const ABANDONED_AFTER_MS = 6 * 3_600_000;

/** The folder for the playground's downloads: `PAGEWIRE_CACHE`, or the user's cache folder. */
export function cacheFolder(): string {
  return resolve(expandHome(process.env.PAGEWIRE_CACHE?.trim()) || envPaths('pagewire', { suffix: '' }).cache);
}

/**
 * The path of a file or folder in the cache. Where it is missing, `make` creates it in a scratch folder and returns
 * its path. It gets its name in one step, so an interrupted run leaves nothing that looks finished.
 */
export async function ensureCached(name: string, make: (scratch: string) => Promise<string>): Promise<string> {
  const cache = cacheFolder();
  const path = join(cache, name);
  if (existsSync(path)) return path;
  await mkdir(cache, { recursive: true });
  await removeAbandoned(cache);
  const scratch = await mkdtemp(join(cache, `${SCRATCH}${process.pid}-`));
  try {
    await rename(await make(scratch), path);
  } catch (cause) {
    // Another pagewire may have finished first.
    if (!existsSync(path)) throw cause;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return path;
}

async function removeAbandoned(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((each) => each.startsWith(SCRATCH))) {
    const path = join(cache, name);
    const age = Date.now() - ((await stat(path).catch(ignore()))?.mtimeMs ?? 0);
    if (age > ABANDONED_AFTER_MS || !isProcessRunning(Number.parseInt(name.slice(SCRATCH.length), 10)))
      await rm(path, { recursive: true, force: true }).catch(ignore());
  }
}
