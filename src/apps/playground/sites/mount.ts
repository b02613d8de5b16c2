import { strFromU8, unzipSync } from 'fflate';
import { messageOf } from '../../../core/errors.js';
import { folderOf } from '../../../protocol/playground/addons.js';
import { ignore } from '../../../util/ignore.js';
import { NoTokenError } from '../auth.js';
import { askServer, MOUNT_CHANGES, MOUNT_FILES, type MountChanges, type MountedAddon } from '../server.js';
import type { Changes, Content, Files } from '../worker/protocol.js';
import type { Engine } from './engine.js';
import { activate } from './plugins.js';

/** A part of a site that follows a folder on the disk. */
export interface MountRecord extends MountedAddon {
  /** What came from the disk, by paths within the folder. Whatever else is there, PHP has made. */
  paths: string[];
  /** It has yet to be activated for the first time. */
  isPending?: boolean;
}

export interface MountOwner {
  engine: Engine;
  files: Files;
  /** With nothing, the problem is over. */
  onProblem(topic: string, problem?: string): void;
}

/** Keeps a site's copy of a mounted folder as the disk has it. Nothing goes the other way. */
export class Mount {
  readonly record: MountRecord;
  /** In the site. */
  readonly root: string;
  /** While pagewire does not mount its folder, the site has the last copy as its own. */
  isFollowed = false;
  /** Absent where the site has all of the folder. */
  leftOut: string[] | undefined;
  readonly #owner: MountOwner;
  #paths: Set<string>;
  #cursor = '';
  #underWay: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(record: MountRecord, owner: MountOwner) {
    this.record = record;
    this.root = folderOf(record);
    this.#owner = owner;
    this.#paths = new Set(record.paths);
  }

  /** Resolves once the site has every edit that was made before this moment. Those who ask together share one look. */
  catchUp(): Promise<void> {
    this.#next ??= this.#underWay.then(() => {
      this.#next = undefined;
      const tell = (problem?: string): void => this.#owner.onProblem(`${this.root} folder`, problem);
      const fetched = this.#fetch();
      fetched.then(
        () => tell(),
        (cause) => tell(messageOf(cause)),
      );
      return fetched;
    });
    this.#underWay = this.#next.catch(ignore());
    return this.#next;
  }

  async activateIfPending(): Promise<void> {
    if (!this.record.isPending) return;
    const problem = await activate(this.#owner.engine, this.record);
    this.record.isPending = Boolean(problem);
    this.#owner.onProblem(this.root, problem && `${problem}\nIt is tried again when its folder changes.`);
  }

  holds(path: string): boolean {
    return path === this.root || path.startsWith(`${this.root}/`);
  }

  /** Whether the disk has, or had, this path of the site. */
  gave(path: string): boolean {
    return this.holds(path) && (path === this.root || this.#paths.has(path.slice(this.root.length + 1)));
  }

  /** Has the next look undo what was done to the copy. */
  distrust(): void {
    this.#cursor = '';
  }

  readOnlyFiles(): string[] {
    return this.isFollowed ? [...this.#paths].map((path) => `${this.root}/${path}`) : [];
  }

  async #fetch(): Promise<void> {
    const response = await askServer('/mounts', { folder: this.record.folder, cursor: this.#cursor }).catch((cause) => {
      // The shell tells the person of that, and the site goes on with its last copy.
      if (!(cause instanceof NoTokenError)) throw cause;
    });
    if (!response) return this.#unmount();
    if (response.status === 204) return;
    const { [MOUNT_CHANGES]: manifest, ...entries } = unzipSync(new Uint8Array(await response.arrayBuffer()));
    const { cursor, main, gone, leftOut }: MountChanges = JSON.parse(strFromU8(manifest as Uint8Array));
    const given = new Map(
      Object.entries(entries).map(([name, bytes]): [string, Content] => [
        name.slice(MOUNT_FILES.length).replace(/\/$/, ''),
        name.endsWith('/') ? 'folder' : (bytes as Uint8Array<ArrayBuffer>),
      ]),
    );
    // WordPress knows a plugin by that file.
    if (main !== this.record.main) Object.assign(this.record, { main, isPending: true });
    const isFirstCopy = !this.#paths.size;
    await this.#apply(given, gone ?? [...this.#paths].filter((path) => !given.has(path)));
    [this.#cursor, this.isFollowed] = [cursor, true];
    this.leftOut = leftOut?.length ? leftOut : undefined;
    if (!isFirstCopy) await this.activateIfPending();
  }

  async #apply(given: Map<string, Content>, gone: readonly string[]): Promise<void> {
    const { engine, files } = this.#owner;
    const changes: Changes = new Map();
    // A release or an import may have brought a plugin of the same name.
    if (!this.#paths.size) changes.set(this.root, null);
    for (const path of gone) changes.set(`${this.root}/${path}`, null);
    const readOnly: string[] = [];
    for (const [within, content] of given) {
      const path = `${this.root}/${within}`;
      if (!this.#paths.size || !isSame(content, files.get(path)?.content)) changes.set(path, { content });
      if (content !== 'folder') readOnly.push(path);
    }
    const paths = new Set([...this.#paths, ...given.keys()]);
    for (const path of gone) paths.delete(path);
    // A saved site's record is stored with the files.
    this.record.paths = [...paths];
    await engine.do('apply', { changes, readOnly }).catch((cause) => {
      this.record.paths = [...this.#paths];
      throw cause;
    });
    this.#paths = paths;
  }

  #unmount(): void {
    // The next start of PHP has the files writable again.
    if (this.isFollowed) this.#owner.engine.rest();
    [this.#cursor, this.isFollowed] = ['', false];
  }
}

function isSame(a: Content, b: Content | undefined): boolean {
  if (!(a instanceof Uint8Array && b instanceof Uint8Array)) return a === b;
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}
