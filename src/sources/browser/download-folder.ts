import { accessSync, constants, lstatSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { writeFileAtomic } from '../../util/node/write-file-atomic.js';
import { type Confinement, canConfinedBrowserWrite } from './confinement.js';
import { dataFolderFor } from './data-folder.js';

/** Checks the folder of --downloads. The default is a new folder for each run, which is made for its first file. */
export async function resolveDownloadFolder(given: string | undefined, confinement?: Confinement): Promise<string> {
  const usual = join(dataFolderFor(confinement), 'downloads');
  if (given === undefined) return join(usual, `${new Date().toISOString().slice(0, 10)}-${process.pid}`);
  const path = resolve(given);
  try {
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
  } catch (error) {
    const cause = `Downloads can't be saved in "${path}" (${errorMessage(error)})`;
    throw new PagewireError('unavailable', `${cause}. Give --downloads a folder that you can write to.`);
  }
  if (!confinement || (await canConfinedBrowserWrite(confinement, path))) return path;
  const cause = `The browser is the ${confinement.kind} ${confinement.name}, which can't save in "${path}"`;
  throw new PagewireError('unavailable', `${cause}. Use --downloads "${usual}", or leave the flag out.`);
}

/** The free bytes on the disk of a folder, which need not exist yet. */
export function freeDiskSpace(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch (error) {
    logIgnored(error);
    return dirname(folder) === folder ? Infinity : freeDiskSpace(dirname(folder));
  }
}

/** Saves bytes under a name that `makeNewFile` reserves. Returns the path. */
export function writeNewFile(folder: string, name: string, content: Uint8Array): string {
  try {
    return makeNewFile(folder, name, (path) => writeFileAtomic(path, content));
  } catch (cause) {
    throw new Error(
      `${name} was not saved (${errorMessage(cause)}). Check that ${folder} has room and can be written.`,
    );
  }
}

/**
 * Reserves a file name, and has `replace` put the content in the place of the empty file. Returns the path. It overwrites
 * nothing and follows no symlink: where the name is taken, the file goes into a numbered folder.
 */
export function makeNewFile(folder: string, name: string, replace: (path: string) => void): string {
  const path = reserveFileName(folder, name);
  try {
    replace(path);
    return path;
  } catch (cause) {
    rmSync(path, { force: true });
    throw cause;
  }
}

/** Creates the file exclusively, since another pagewire may want the name too. */
function reserveFileName(folder: string, name: string): string {
  for (let count = 1; ; count++) {
    const home = count > 1 ? join(folder, `${count}`) : folder;
    if (count > 1 && lstatSync(home, { throwIfNoEntry: false })?.isDirectory() === false) continue;
    mkdirSync(home, { recursive: true });
    try {
      writeFileSync(join(home, name), '', { flag: 'wx' });
      return join(home, name);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'EEXIST') throw cause;
    }
  }
}
