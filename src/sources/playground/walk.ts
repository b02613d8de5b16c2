// Lists the files of a folder on the disk that may go into a site.

import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { logIgnored } from '../../util/ignore.js';
import { isPathInside } from '../../util/node/is-path-inside.js';

/** The most entries and bytes that a folder may hold. */
export interface WalkLimits {
  files: number;
  size: number;
}

/** A file or folder that a walk has come to. */
export interface WalkEntry {
  /** Its own name and, for a link, each name on the way to its target. */
  names: string[];
  realPath: string;
  stats: Stats;
}

/** Leaves more entries out of a walk. */
export interface WalkFilter {
  excludes(entry: WalkEntry): boolean;
  /** Is called with the path of whatever is left out, by this filter or by the walk's own rules. */
  onLeftOut(path: string): void;
}

const IGNORED_NAMES = ['.git', 'node_modules'];

/** Whether a path is within `.git` or `node_modules`, which never go into a site or an exported folder. */
export function isIgnoredPath(path: string): boolean {
  return path.split(/[/\\]/).some((name) => IGNORED_NAMES.includes(name.toLowerCase()));
}

/**
 * Lists a folder's files and folders by their relative paths. A folder's path ends with a slash. A link counts as its
 * target, if that is in the folder too. It is synchronous, which for thousands of files is several times as fast.
 */
export function walkFolder(folder: string, limits: WalkLimits, filter?: WalkFilter): Map<string, Stats> {
  const root = realpathSync(folder);
  const found = new Map<string, Stats>();
  let size = 0;

  /** `above` has the ancestor folders, so that a link back to one of them is not followed in a loop. */
  function enter(real: string, within: string, above: readonly string[]): void {
    for (const name of namesIn(real, real === root)) {
      const entry = entryAt(real, name, above);
      if (!entry || filter?.excludes(entry)) {
        filter?.onLeftOut(within + name);
        continue;
      }
      const { realPath: path, stats } = entry;
      found.set(stats.isFile() ? within + name : `${within}${name}/`, stats);
      if (stats.isFile()) size += stats.size;
      if (found.size > limits.files || size > limits.size)
        throw new Error(`it holds more than the limit of ${limits.files} files or ${limits.size} bytes`);
      if (stats.isDirectory()) enter(path, `${within}${name}/`, [...above, path]);
    }
  }

  function entryAt(parent: string, name: string, above: readonly string[]): WalkEntry | undefined {
    if (IGNORED_NAMES.includes(name.toLowerCase())) return undefined;
    const names = [name];
    let realPath: string | undefined = parent + sep + name;
    let stats = lstatSync(realPath, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) {
      realPath = targetOf(realPath);
      if (!realPath || above.includes(realPath)) return undefined;
      stats = statSync(realPath, { throwIfNoEntry: false });
      names.push(...relative(root, realPath).split(sep));
    }
    return stats?.isFile() || stats?.isDirectory() ? { names, realPath, stats } : undefined;
  }

  function targetOf(link: string): string | undefined {
    try {
      const target = realpathSync(link);
      return isPathInside(root, target) && !isIgnoredPath(relative(root, target)) ? target : undefined;
    } catch (error) {
      logIgnored(error);
      return undefined;
    }
  }

  enter(root, '', [root]);
  return found;
}

/** Lists a folder. A build may delete it at any moment, which is an error only if it `isNeeded`. */
function namesIn(folder: string, isNeeded: boolean): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    if (isNeeded || (cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
    return [];
  }
}

/** Whether two stats of one path show the same content. For a folder, it is enough that it was there before. */
export function isFileUnchanged(now: Stats, before: Stats | undefined): boolean {
  if (!before || now.isDirectory()) return Boolean(before);
  // `ctime` also changes when a tool puts the modification time back.
  return (['size', 'mtimeMs', 'ctimeMs', 'ino'] as const).every((fact) => now[fact] === before[fact]);
}
