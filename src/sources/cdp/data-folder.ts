import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { type Confinement, canWrite, confinementOf } from './confinement.js';

/** A lasting folder of pagewire's that the browser at this path can write to. It may not exist yet. */
export function dataFolderOf(browser: string): string {
  return dataFolderWithin(confinementOf(browser));
}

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
