import { CONSTANTS_FILE, RUNTIME_PATHS } from '../../../protocol/playground/paths.js';
import type { FileAttributes, FileContent } from '../../../protocol/playground/site-files.js';
import { attempt } from '../../../util/ignore.js';
import { ignoringPermissions } from './file-system.js';
import type { JobEffects } from './protocol.js';
import type { EmscriptenFs, EmscriptenFsNode } from './runtime.js';

type Method = (...args: never[]) => unknown;

const O_APPEND = 0o2000;
const [NEW_FILE_MODE, NEW_FOLDER_MODE] = [0o666, 0o777];

/** Is told of PHP's writes to a site's files. */
export interface WriteListener {
  onWrite(size: number): void;
  /** Called with the bytes that are appended to a file, which is how PHP writes its log. */
  onAppend(bytes: Uint8Array): void;
}

/** Records which paths PHP changes, so that the shell can keep a copy of the site that outlives the worker. */
export class FileJournal {
  /** Files that are read-only because they are mounted. That mode is not saved. */
  readonly readOnly = new Set<string>();
  readonly #touched = new Set<string>();
  /** Paths whose time or mode has changed. */
  readonly #attributesChanged = new Set<string>();
  readonly #writes: WriteListener;
  #disk!: EmscriptenFs;

  constructor(writes: WriteListener) {
    this.#writes = writes;
  }

  watch(disk: EmscriptenFs): void {
    this.#disk = disk;
    const methods = disk as unknown as Record<string, Method>;
    const around = (name: string, note: (...args: never[]) => void, when: 'before' | 'after'): void => {
      const original = methods[name] as Method;
      methods[name] = (...args) => {
        if (when === 'before') note(...args);
        const result = original.apply(disk, args);
        if (when === 'after') note(...args);
        return result;
      };
    };
    const stream = ({ node }: { node: EmscriptenFsNode }): boolean =>
      Boolean(node.mount?.mountpoint) && this.#touch(disk.getPath(node));
    const path = (target: string): void => ignoringPermissions(disk, () => this.#touchTree(target));
    const write = (
      to: { node: EmscriptenFsNode; flags: number },
      heap: Int8Array,
      offset: number,
      size: number,
    ): void => {
      if (!stream(to)) return;
      this.#writes.onWrite(size);
      if (to.flags & O_APPEND) this.#writes.onAppend(new Uint8Array(heap.buffer, heap.byteOffset + offset, size));
    };
    around('write', write, 'before');
    around('msync', stream, 'after');
    around('doTruncate', (_stream: unknown, node: EmscriptenFsNode) => stream({ node }), 'after');
    around('doChmod', (_stream: unknown, node: EmscriptenFsNode) => this.#touchAttributes(node), 'after');
    around('utime', (target: string) => this.#touchAttributes(disk.lookupPath(target, { follow: true }).node), 'after');
    around('mknod', path, 'after');
    around('symlink', (_target: string, link: string) => path(link), 'after');
    around('unlink', path, 'before');
    around('rmdir', path, 'before');
    around('rename', path, 'before');
    around('rename', (_from: string, to: string) => path(to), 'after');
  }

  /** What has changed since the last call. */
  take(): Pick<JobEffects, 'changes' | 'attributes'> {
    const taken: ReturnType<FileJournal['take']> = { changes: new Map(), attributes: new Map() };
    for (const path of new Set([...this.#touched, ...this.#attributesChanged])) {
      ignoringPermissions(this.#disk, () => {
        const found = this.#find(path);
        // A folder on the way may have become a link.
        const node = found && this.#disk.getPath(found) === path ? found : undefined;
        if (this.#touched.has(path))
          taken.changes.set(path, node ? { content: this.#read(path, node), ...this.#attributesOf(path, node) } : null);
        else if (node) taken.attributes.set(path, this.#attributesOf(path, node));
      });
    }
    this.#touched.clear();
    this.#attributesChanged.clear();
    return taken;
  }

  /** Records a change, unless the path is one of PHP's own. Returns whether it did. */
  #touch(path: string): boolean {
    const isTheSites = path === CONSTANTS_FILE || !RUNTIME_PATHS.test(path);
    if (isTheSites) this.#touched.add(path);
    return isTheSites;
  }

  #touchAttributes(node: EmscriptenFsNode): void {
    const path = node.mount?.mountpoint ? this.#disk.getPath(node) : '/';
    if (path !== '/' && !RUNTIME_PATHS.test(path)) this.#attributesChanged.add(path);
  }

  #touchTree(typed: string): void {
    const node = this.#find(typed);
    if (!node) return;
    const path = this.#disk.getPath(node);
    this.#touch(path);
    this.#touchAttributes(node.parent);
    if (!this.#disk.isDir(node.mode)) return;
    for (const name of this.#disk.readdir(path)) if (name !== '.' && name !== '..') this.#touchTree(`${path}/${name}`);
  }

  #read(path: string, { mode }: EmscriptenFsNode): FileContent {
    if (this.#disk.isDir(mode)) return 'folder';
    return this.#disk.isLink(mode) ? { link: this.#disk.readlink(path) } : this.#disk.readFile(path);
  }

  /** A default mode is left out: exported to a disk, it would let every user write. */
  #attributesOf(path: string, node: EmscriptenFsNode): FileAttributes {
    const [mode, isFolder] = [node.mode & 0o777, this.#disk.isDir(node.mode)];
    const isUnchosen = isFolder ? mode === NEW_FOLDER_MODE : mode === NEW_FILE_MODE || this.readOnly.has(path);
    return { changedAt: node.mtime, mode: isUnchosen ? undefined : mode };
  }

  #find(path: string): EmscriptenFsNode | undefined {
    return attempt(() => this.#disk.lookupPath(path, { follow: false }).node);
  }
}
