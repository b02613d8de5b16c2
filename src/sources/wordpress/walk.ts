// What of a folder on the disk may go into a site.

import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { logIgnored } from '../../core/ignore.js';
import { isWithin } from '../../node/is-within.js';

export interface WalkLimits {
  files: number;
  size: number;
}

const LEFT_OUT = ['.git', 'node_modules'];

export function isLeftOut(path: string): boolean {
  return path.split(/[/\\]/).some((name) => LEFT_OUT.includes(name.toLowerCase()));
}

/**
 * Its files and folders, by their paths within it. A folder's ends with a slash. A link counts as what it leads to,
 * if that is in the folder too. Each call is synchronous, which for thousands of files is several times as fast.
 */
export function walk(folder: string, limits: WalkLimits): Map<string, Stats> {
  const root = realpathSync(folder);
  const found = new Map<string, Stats>();
  let size = 0;

  /** `above` has the folders on the way, so that a link back to one of them is not followed round and round. */
  function enter(real: string, within: string, above: readonly string[]): void {
    for (const name of namesIn(real, real === root)) {
      if (LEFT_OUT.includes(name.toLowerCase())) continue;
      let path: string | undefined = real + sep + name;
      let stats = lstatSync(path, { throwIfNoEntry: false });
      if (stats?.isSymbolicLink()) {
        path = targetOf(path);
        stats = path && !above.includes(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
      }
      if (!path || !(stats?.isFile() || stats?.isDirectory())) continue;
      found.set(stats.isFile() ? within + name : `${within}${name}/`, stats);
      if (stats.isFile()) size += stats.size;
      if (found.size > limits.files || size > limits.size)
        throw new Error(`it holds more than the limit of ${limits.files} files or ${limits.size} bytes`);
      if (stats.isDirectory()) enter(path, `${within}${name}/`, [...above, path]);
    }
  }

  function targetOf(link: string): string | undefined {
    try {
      const target = realpathSync(link);
      return isWithin(root, target) && !isLeftOut(relative(root, target)) ? target : undefined;
    } catch (error) {
      logIgnored(error);
      return undefined;
    }
  }

  enter(root, '', [root]);
  return found;
}

/** A build may take a folder away at any moment. */
function namesIn(folder: string, isNeeded: boolean): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    if (isNeeded || (cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
    return [];
  }
}
