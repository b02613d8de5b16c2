import { strFromU8, unzipSync } from 'fflate';
import pLimit from 'p-limit';
import { addonFolderOf } from '../../../protocol/playground/addons.js';
import {
  MOUNT_CHANGES_ENTRY,
  MOUNT_FILES_PREFIX,
  type MountChanges,
  type MountedAddon,
} from '../../../protocol/playground/http-api.js';
import type { FileContent, SiteFiles } from '../../../protocol/playground/site-files.js';
import { errorMessage } from '../../../util/error-message.js';
import { NoTokenError } from '../auth.js';
import { postToServer } from '../server.js';
import type { FileChanges } from '../worker/protocol.js';
import type { PhpWorker } from './php-worker.js';
import { activateAddon } from './plugins.js';

/** The stored state of a mount: a plugin or theme of a site that mirrors a folder on the disk. */
export interface MountRecord extends MountedAddon {
  /** The paths that came from the disk, relative to the folder. Anything else in the copy was made by PHP. */
  paths: string[];
  /** The plugin or theme has yet to be activated. */
  isPending?: boolean;
}

/** The parts of its site that a mount uses. */
export interface MountContext {
  worker: PhpWorker;
  files: SiteFiles;
  /** Reports a problem. Without `problem`, it withdraws the last one of that topic. */
  onProblem(topic: string, problem?: string): void;
}

/** Keeps a site's copy of a mounted folder in step with the disk. Nothing is ever written back. */
export class SiteMount {
  readonly record: MountRecord;
  /** The copy's absolute path in the site. */
  readonly root: string;
  /** Whether pagewire mounts the folder now. While it does not, the site keeps the last copy as its own. */
  isFollowed = false;
  /** The paths that pagewire keeps from the site. Absent if there are none. */
  leftOut: string[] | undefined;
  readonly #context: MountContext;
  #paths: Set<string>;
  #cursor = '';
  readonly #queue = pLimit(1);
  /** The sync that waits in the queue and has not begun. */
  #next: Promise<void> | undefined;

  constructor(record: MountRecord, context: MountContext) {
    this.record = record;
    this.root = addonFolderOf(record);
    this.#context = context;
    this.#paths = new Set(record.paths);
  }

  /**
   * Resolves once the site has every edit that was made before this call. Callers that wait together share one request.
   */
  sync(): Promise<void> {
    this.#next ??= this.#queue(() => {
      this.#next = undefined;
      const report = (problem?: string): void => this.#context.onProblem(`${this.root} folder`, problem);
      const fetched = this.#fetch();
      fetched.then(
        () => report(),
        (cause) => report(errorMessage(cause)),
      );
      return fetched;
    });
    return this.#next;
  }

  async activateIfPending(): Promise<void> {
    if (!this.record.isPending) return;
    const problem = await activateAddon(this.#context.worker, this.record);
    this.record.isPending = Boolean(problem);
    this.#context.onProblem(this.root, problem && `${problem}\nIt is tried again when its folder changes.`);
  }

  contains(path: string): boolean {
    return path === this.root || path.startsWith(`${this.root}/`);
  }

  /** Whether the disk has, or had, this path of the site. */
  isFromDisk(path: string): boolean {
    return this.contains(path) && (path === this.root || this.#paths.has(path.slice(this.root.length + 1)));
  }

  /** Makes the next sync fetch the whole folder, which undoes changes to the copy. */
  invalidate(): void {
    this.#cursor = '';
  }

  readOnlyFiles(): string[] {
    return this.isFollowed ? [...this.#paths].map((path) => `${this.root}/${path}`) : [];
  }

  async #fetch(): Promise<void> {
    const response = await postToServer('/mounts', { folder: this.record.folder, cursor: this.#cursor }).catch(
      (cause) => {
        // The shell tells the person of that, and the site goes on with its last copy.
        if (!(cause instanceof NoTokenError)) throw cause;
      },
    );
    if (!response) return this.#unmount();
    if (response.status === 204) return;
    const { [MOUNT_CHANGES_ENTRY]: manifest, ...entries } = unzipSync(new Uint8Array(await response.arrayBuffer()));
    const { cursor, main, gone, leftOut }: MountChanges = JSON.parse(strFromU8(manifest as Uint8Array));
    const given = new Map(
      Object.entries(entries).map(([name, bytes]): [string, FileContent] => [
        name.slice(MOUNT_FILES_PREFIX.length).replace(/\/$/, ''),
        name.endsWith('/') ? 'folder' : (bytes as Uint8Array<ArrayBuffer>),
      ]),
    );
    // WordPress identifies a plugin by its main file, so after a rename it has to be activated again.
    if (main !== this.record.main) Object.assign(this.record, { main, isPending: true });
    const isFirstCopy = !this.#paths.size;
    await this.#apply(given, gone ?? [...this.#paths].filter((path) => !given.has(path)));
    [this.#cursor, this.isFollowed] = [cursor, true];
    this.leftOut = leftOut?.length ? leftOut : undefined;
    if (!isFirstCopy) await this.activateIfPending();
  }

  async #apply(given: Map<string, FileContent>, gone: readonly string[]): Promise<void> {
    const { worker, files } = this.#context;
    const changes: FileChanges = new Map();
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
    // The record is updated first, because a saved site's record is stored together with the job's files.
    this.record.paths = [...paths];
    await worker.runJob('apply', { changes, readOnly }).catch((cause) => {
      this.record.paths = [...this.#paths];
      throw cause;
    });
    this.#paths = paths;
  }

  #unmount(): void {
    // Restarting PHP makes the files writable again.
    if (this.isFollowed) this.#context.worker.suspend();
    [this.#cursor, this.isFollowed] = ['', false];
  }
}

function isSame(a: FileContent, b: FileContent | undefined): boolean {
  if (!(a instanceof Uint8Array && b instanceof Uint8Array)) return a === b;
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}
