import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { StepFailure } from '../../../core/access.js';

/** The real paths of the files that a step names, one a line. A file outside the folders is not even said to exist. */
export async function filesToUpload(typed: string, folders: readonly string[]): Promise<string[]> {
  if (!folders.length)
    throw new StepFailure('No folder is open to uploads. The user can name one with --allow-upload <dir>.');
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const roots = (await Promise.all(folders.map(real))).filter((root) => root !== undefined);
  const isWithin = (path: string): boolean =>
    roots.map((root) => relative(root, path)).some((way) => !isAbsolute(way) && way.split(sep)[0] !== '..');

  async function fileOf(name: string): Promise<string> {
    for (const root of roots) {
      const path = await real(resolve(root, name));
      if (path && isWithin(path) && (await stat(path)).isFile()) return path;
    }
    throw new StepFailure(
      `There is no file ${JSON.stringify(name)} in the folders of --allow-upload: ${folders.join(', ')}.`,
    );
  }

  const names = typed.split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
  return Promise.all(names.filter(Boolean).map(fileOf));
}
