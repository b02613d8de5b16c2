import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../error-message.js';
import { writeFileAtomic } from './write-file-atomic.js';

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
