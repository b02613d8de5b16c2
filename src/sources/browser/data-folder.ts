import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { type Confinement, canWrite, confinementOf } from './confinement.js';

/** A lasting folder of pagewire's that a browser so confined can write to. It may not exist yet. */
export function dataFolderWithin(confinement: Confinement | undefined): string {
  return confinement ? join(confinement.folder, 'pagewire') : envPaths('pagewire', { suffix: '' }).data;
}

/** The place of a profile that pagewire names. One that is in the usual data folder stays there, if the browser can use it. */
export async function lastingProfileOf(browser: string, name: string): Promise<string> {
  const confinement = confinementOf(browser);
  const own = join(dataFolderWithin(confinement), name);
  const usual = join(dataFolderWithin(undefined), name);
  return confinement && !existsSync(own) && existsSync(usual) && (await canWrite(confinement, usual)) ? usual : own;
}
