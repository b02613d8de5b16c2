import { accessSync, constants, mkdirSync, statfsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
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
