// Writes a site's files into PHP's Emscripten file system, with their times and modes.
import { RUNTIME_PATHS } from '../../../protocol/playground/paths.js';
import type { FileAttributes, SiteFiles } from '../../../protocol/playground/site-files.js';
import type { FileChanges } from './protocol.js';
import type { EmscriptenFs, EmscriptenFsNode, Php } from './runtime.js';

/** The runtime's OPcache has a folder here for each build of PHP. */
const OPCACHE_FOLDER = '/internal/shared/opcache';
const PERMISSIONS = 0o7777;

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/'));
const nodeAt = (disk: EmscriptenFs, path: string): EmscriptenFsNode => disk.lookupPath(path, { follow: false }).node;

/** Runs `work` with the file system's permission checks off. */
export function ignoringPermissions<Result>(disk: EmscriptenFs, work: () => Result): Result {
  const before = disk.ignorePermissions;
  disk.ignorePermissions = true;
  try {
    return work();
  } finally {
    disk.ignorePermissions = before;
  }
}

/** Writes all of a site's files into a new file system. An entry without a time gets `defaultFileTime`. */
export function restoreFiles(disk: EmscriptenFs, files: SiteFiles, madeAt: number): void {
  const folders = new Set<string>();
  for (const [path, { content }] of files) {
    const folder = content === 'folder' ? path : parentOf(path);
    if (!folders.has(folder)) disk.mkdirTree(folder);
    for (let above = folder; above && !folders.has(above); above = parentOf(above)) folders.add(above);
    if (content instanceof Uint8Array) disk.writeFile(path, content, { canOwn: true });
    else if (content !== 'folder') disk.symlink(content.link, path);
  }
  // Last, since a new file changes its folder's time.
  for (const path of folders) if (!files.has(path)) setAttributes(nodeAt(disk, path), { changedAt: madeAt });
  for (const [path, { changedAt = madeAt, mode }] of files) setAttributes(nodeAt(disk, path), { changedAt, mode });
}

/** Deletes and writes entries in a running PHP. An entry without a time gets the time of writing. */
export function applyChanges(php: Php, disk: EmscriptenFs, changes: FileChanges): void {
  function remove(path: string): void {
    if (php.isDir(path) && !php.isSymlink(path)) php.rmdir(path, { recursive: true });
    else if (php.isSymlink(path) || php.fileExists(path)) php.unlink(path);
  }
  const builds = php.isDir(OPCACHE_FOLDER) ? php.listFiles(OPCACHE_FOLDER) : [];
  for (const [path, entry] of changes) if (!entry) remove(path);
  for (const [path, entry] of changes) {
    if (!entry || (entry.content === 'folder' && php.isDir(path) && !php.isSymlink(path))) continue;
    const { content } = entry;
    remove(path);
    disk.mkdirTree(content === 'folder' ? path : parentOf(path));
    if (content instanceof Uint8Array) disk.writeFile(path, content, { canOwn: false });
    else if (content !== 'folder') disk.symlink(content.link, path);
    // OPcache detects a changed file only by its time, and some build tools give every file the same one.
    if (entry.changedAt !== undefined) for (const build of builds) remove(`${OPCACHE_FOLDER}/${build}${path}.bin`);
  }
  for (const [path, entry] of changes) if (entry) setAttributes(nodeAt(disk, path), entry);
}

/** Completes the copy that the runtime makes for a new PHP instance, which lacks times, modes and dangling links. */
export function copyFileMetadata(from: EmscriptenFs, to: EmscriptenFs): void {
  function complete(old: EmscriptenFsNode, copy: EmscriptenFsNode, folder: string): void {
    for (const [name, node] of Object.entries(old.contents ?? {})) {
      const path = `${folder}/${name}`;
      if (RUNTIME_PATHS.test(path)) continue;
      const isThere = (): boolean => Object.hasOwn(copy.contents ?? {}, name);
      if (from.isLink(node.mode) && !isThere()) to.symlink(node.link as string, path);
      const copied = isThere() && copy.contents?.[name];
      if (!copied) continue;
      if (from.isDir(node.mode)) complete(node, copied, path);
      setAttributes(copied, { changedAt: node.mtime, mode: node.mode });
    }
  }
  complete(from.root, to.root, '');
}

/** Gives the mode 0444 to those of the paths that are files. */
export function makeReadOnly(php: Php, disk: EmscriptenFs, paths: Iterable<string>): void {
  for (const path of paths)
    if (php.fileExists(path) && !php.isDir(path)) setAttributes(nodeAt(disk, path), { mode: 0o444 });
}

function setAttributes(node: EmscriptenFsNode, { changedAt, mode }: FileAttributes): void {
  if (changedAt !== undefined) node.atime = node.mtime = node.ctime = changedAt;
  if (mode !== undefined) node.mode = (node.mode & ~PERMISSIONS) | (mode & PERMISSIONS);
}
