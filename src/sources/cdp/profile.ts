import { lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from '../../node/is-running.js';

const PREFIX = 'pagewire-profile-';
/** The browser's helper processes may still be writing when it has gone. */
const REMOVAL = { recursive: true, force: true, maxRetries: 10 };
/** The browser puts a socket below its TMPDIR, and a socket's path has to be short. */
const LONGEST_TMPDIR = 58;

export interface Profile {
  path: string;
  env?: NodeJS.ProcessEnv;
  remove(): void;
}

export function createThrowawayProfile(): Profile {
  const path = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));
  // A browser that is killed leaves its temporary files, so they go inside the profile.
  const env = path.length <= LONGEST_TMPDIR ? { TMPDIR: path } : undefined;
  return { path, env, remove: () => removeProfile(path) };
}

/** Removes the profiles of pagewire processes that were killed before they could. */
export function removeAbandonedProfiles(): void {
  for (const name of readdirSync(tmpdir())) {
    if (!name.startsWith(PREFIX) || isRunning(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    const path = join(tmpdir(), name);
    if (lstatSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0)) removeProfile(path);
  }
}

function removeProfile(path: string): void {
  try {
    rmSync(path, REMOVAL);
  } catch {
    // The next run tries again.
  }
}
