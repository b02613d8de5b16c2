import { isAbsolute, relative, sep } from 'node:path';

/** Whether a path is the folder, or lies in it. Links are not followed. */
export function isPathInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
