import { accessSync, constants, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, PagewireError } from '../../core/errors.js';
import { type Confinement, canWrite } from './confinement.js';
import { dataFolderWithin } from './data-folder.js';

/** Where a launched browser is to save. The default is one folder a start, which the browser makes at its first file. */
export async function downloadFolder(given: string | undefined, confinement?: Confinement): Promise<string> {
  const usual = join(dataFolderWithin(confinement), 'downloads');
  if (given === undefined) return join(usual, `${new Date().toISOString().slice(0, 10)}-${process.pid}`);
  const path = resolve(given);
  try {
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
  } catch (error) {
    const cause = `Downloads can't be saved in "${path}" (${messageOf(error)})`;
    throw new PagewireError('unavailable', `${cause}. Give --downloads a folder that you can write to.`);
  }
  if (!confinement || (await canWrite(confinement, path))) return path;
  const cause = `The browser is the ${confinement.kind} ${confinement.name}, which can't save in "${path}"`;
  throw new PagewireError('unavailable', `${cause}. Use --downloads "${usual}", or leave the flag out.`);
}

/** Overwrites nothing, and follows no link: where the name is taken, the file goes into a numbered folder. Gives its path. */
export function writeNewFile(folder: string, name: string, content: string | Uint8Array): string {
  for (let count = 1; ; count++) {
    const home = count > 1 ? join(folder, `${count}`) : folder;
    if (count > 1 && lstatSync(home, { throwIfNoEntry: false })?.isDirectory() === false) continue;
    mkdirSync(home, { recursive: true });
    try {
      writeFileSync(join(home, name), content, { flag: 'wx' });
      return join(home, name);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== 'EEXIST') throw cause;
    }
  }
}
