import { isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is `folder` itself or lies inside it. Symbolic links are not followed. */
export function isPathInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
