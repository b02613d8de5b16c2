import { accessSync, constants, mkdirSync } from 'node:fs';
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
