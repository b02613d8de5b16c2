import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { isProcessRunning } from '../../util/node/is-process-running.js';
import { type Confinement, canConfinedBrowserWrite } from './confinement.js';
import { dataFolderFor } from './data-folder.js';
import { lockProfile } from './profile-lock.js';

const PREFIX = 'pagewire-profile-';
/** The browser's helper processes may still be writing when it has gone. */
const REMOVAL = { recursive: true, force: true, maxRetries: 10 };
/** The browser puts a socket below its TMPDIR, and a socket's path has to be short. */
const MAX_TMPDIR_LENGTH = 58;

/** A browser's user data folder, reserved for one launch. */
export interface Profile {
  path: string;
  env?: NodeJS.ProcessEnv;
  /** Call this once the browser has exited. It unlocks a persistent profile, and deletes a temporary one. */
  release(): void;
}

/** Creates and locks the profile folder that the user named. */
export async function openPersistentProfile(folder: string, confinement?: Confinement): Promise<Profile> {
  const path = resolve(folder);
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    if (confinement && !(await canConfinedBrowserWrite(confinement, path)))
      throw unwritableProfileError(path, confinement);
    return { path, release: await lockProfile(path) };
  } catch (error) {
    if (error instanceof PagewireError) throw error;
    const cause = `The profile "${path}" can't be used (${errorMessage(error)})`;
    throw new PagewireError('unavailable', `${cause}. Give --profile a folder that you can write to.`);
  }
}

/** A confined browser would fail on such a folder, or write to a private copy and lose the logins. */
function unwritableProfileError(path: string, confinement: Confinement): PagewireError {
  const { kind, name } = confinement;
  const within = join(dataFolderFor(confinement), basename(path));
  const otherFix =
    kind === 'snap'
      ? 'or a folder in your home that is not hidden'
      : `or run: flatpak override --user --filesystem="${path}" ${name}`;
  return new PagewireError(
    'unavailable',
    `The browser is the ${kind} ${name}, which can't keep a profile in "${path}". Use --profile "${within}", ${otherFix}`,
  );
}

/** Makes an empty profile, which is deleted when it is released. */
export function createTemporaryProfile(confinement?: Confinement): Profile {
  const parent = temporaryProfilesFolder(confinement);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const path = mkdtempSync(join(parent, `${PREFIX}${process.pid}-`));
  // A browser that is killed leaves its temporary files, so they go inside the profile.
  const env = !confinement && path.length <= MAX_TMPDIR_LENGTH ? { TMPDIR: path } : undefined;
  return { path, env, release: () => removeProfile(path) };
}

/** Removes the profiles of pagewire processes that were killed before they could. */
export function removeAbandonedProfiles(confinement?: Confinement): void {
  const parent = temporaryProfilesFolder(confinement);
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    if (!name.startsWith(PREFIX) || isProcessRunning(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    const path = join(parent, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0)) removeProfile(path);
  }
}

/** What a confined browser writes to /tmp lands where pagewire can't remove it. */
function temporaryProfilesFolder(confinement?: Confinement): string {
  return confinement ? dataFolderFor(confinement) : tmpdir();
}

function removeProfile(path: string): void {
  try {
    rmSync(path, REMOVAL);
  } catch (error) {
    // The next run tries again.
    logIgnored(error);
  }
}
