import { accessSync, constants, lstatSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { writeFileAtomic } from '../../util/node/write-file-atomic.js';
import { type Confinement, canConfinedBrowserWrite } from './confinement.js';
import { dataFolderFor } from './data-folder.js';

/** Where a launched browser is to save. The default is one folder a start, which the browser makes at its first file. */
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

/** In bytes, on the disk of a folder that may not have been made yet. */
export function freeDiskSpace(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch (error) {
    logIgnored(error);
    return dirname(folder) === folder ? Infinity : freeDiskSpace(dirname(folder));
  }
}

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
 * Overwrites nothing, and follows no link: where the name is taken, the file goes into a numbered folder. Gives its
 * path, at which `replace` finds an empty file.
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

/** Another pagewire may want the name too. */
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
