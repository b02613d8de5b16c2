// Finds the tool files under `--site-tools`.
import { readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../../util/error-message.js';

/** How many files and folders under `--site-tools` are read. */
export const MAX_SITE_TOOL_ENTRIES = 20_000;
/** How many levels of folders under `--site-tools` are read. */
export const MAX_SITE_TOOL_DEPTH = 8;

/** The tool files found under `--site-tools`, and what could not be read. */
export interface FolderScan {
  /** By path within the folder, with `/` between its parts, in the order of their names. */
  files: Map<string, Stats>;
  faults: string[];
}

/** Lists the files under `root` that may be saved tools (`.json`) or custom tools (`.js`), without reading them. */
export function scanToolFolder(root: string): FolderScan {
  const found: FolderScan = { files: new Map(), faults: [] };
  let room = MAX_SITE_TOOL_ENTRIES;
  let isKernelLayout = false;

  function visit(path: string, depth: number): void {
    try {
      // An entry may go at any moment, and the folder itself is made at the first save.
      const stats = statSync(join(root, path), { throwIfNoEntry: false });
      if (stats?.isDirectory()) visitFolder(path, depth);
      else if (stats?.isFile() && isToolFile(path)) found.files.set(path, stats);
    } catch (cause) {
      found.faults.push(`${join(root, path)}: ${errorMessage(cause)}.`);
    }
  }

  function visitFolder(path: string, depth: number): void {
    if (depth > MAX_SITE_TOOL_DEPTH)
      throw new Error(`This folder is over ${MAX_SITE_TOOL_DEPTH} levels deep, and is not read. Move its tools up`);
    const entries = readdirSync(join(root, path), { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    isKernelLayout ||= !depth && entries.some(({ name }) => name === 'domains');
    for (const entry of entries) {
      const inner = path ? `${path}/${entry.name}` : entry.name;
      if (--room < 0) return;
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      if (!entry.isFile() || isToolFile(inner)) visit(inner, depth + 1);
    }
  }

  /** Beside `domains/`, Kernel's repository has scripts that are no tools. */
  function isToolFile(path: string): boolean {
    return path.endsWith('.json') || (path.endsWith('.js') && (!isKernelLayout || path.startsWith('domains/')));
  }

  visit('', 0);
  const fix = 'Give --site-tools a folder that holds tools alone';
  if (room < 0) found.faults.push(`${root}: Only its first ${MAX_SITE_TOOL_ENTRIES} entries are read. ${fix}.`);
  return found;
}
