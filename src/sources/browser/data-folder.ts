import { existsSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { type Confinement, canConfinedBrowserWrite, detectConfinement } from './confinement.js';

/** pagewire's persistent data folder, at a place that a browser with this confinement can write to. It may not exist yet. */
export function dataFolderFor(confinement: Confinement | undefined): string {
  return confinement ? join(confinement.folder, 'pagewire') : envPaths('pagewire', { suffix: '' }).data;
}

/** The path of a persistent profile that pagewire names itself. One that is in the usual data folder stays there, if the browser can use it. */
export async function persistentProfilePath(browser: string, name: string): Promise<string> {
  const confinement = detectConfinement(browser);
  const own = join(dataFolderFor(confinement), name);
  const usual = join(dataFolderFor(undefined), name);
  return confinement && !existsSync(own) && existsSync(usual) && (await canConfinedBrowserWrite(confinement, usual))
    ? usual
    : own;
}
