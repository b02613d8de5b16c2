import { randomUUID } from 'node:crypto';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { strToU8, type Zippable, zipSync } from 'fflate';
import { PagewireError } from '../../core/errors.js';
import {
  addonFolderOf,
  type IdentifiedAddon,
  identifyAddon,
  NO_ADDON_REASON,
} from '../../protocol/playground/addons.js';
import { MOUNT_CHANGES_ENTRY, MOUNT_FILES_PREFIX, type MountChanges } from '../../protocol/playground/http-api.js';
import { errorMessage } from '../../util/error-message.js';
import { SecretFileDetector } from './secret-files.js';
import { isFileUnchanged, type WalkLimits, walkFolder } from './walk.js';

/** The most files and folders in one mounted folder. */
export const MAX_MOUNT_FILES = 20_000;
/** The most bytes in one mounted folder. */
export const MAX_MOUNT_SIZE = 209_715_200;
/** The most files and folders in all mounts together, which leaves a site room for WordPress. */
export const MAX_ALL_MOUNTS_FILES = 80_000;
/** The most bytes in all mounts together. */
export const MAX_ALL_MOUNTS_SIZE = 419_430_400;

const LIMITS = { files: MAX_MOUNT_FILES, size: MAX_MOUNT_SIZE };
const MAX_LISTED_PATHS = 30;

/** What each mounted folder held when it was last within the limits. */
type MountUsage = Map<string, WalkLimits>;

/** Checks and scans the folders that `--mount` names. */
export function readMounts(typed: readonly string[] = []): MountedFolder[] {
  const usage: MountUsage = new Map();
  const mounts = [...new Set(typed.map((each) => resolve(each.trim())))].map(
    (folder) => new MountedFolder(folder, usage),
  );
  for (const { addon, folder } of mounts) {
    const twin = mounts.find((other) => other.folder !== folder && addonFolderOf(other.addon) === addonFolderOf(addon));
    if (twin) throw mountError(folder, `${twin.folder} is a ${addon.kind} of the same name. Mount one of them`);
  }
  return mounts;
}

function mountError(folder: string, causeAndFix: string): PagewireError {
  return new PagewireError('invalid_input', `--mount ${folder} can't be used: ${causeAndFix}.`);
}

/**
 * A WordPress plugin or theme on the disk that the playground's sites run, which is only ever read. The folder is scanned for each request of a site, because a
 * watcher would report an edit too late for the next request, and none in a container or on a network share.
 */
export class MountedFolder {
  readonly folder: string;
  addon: IdentifiedAddon;
  /** The paths that the last scan kept from sites. If there are many, the last entry counts the rest. */
  leftOut: string[] = [];
  readonly #secrets = new SecretFileDetector();
  /** Each path's last stats, and the version at which they changed. A deleted path has no stats. */
  readonly #known = new Map<string, { stats?: Stats; version: number }>();
  #version = 0;
  /**
   * Identifies this sequence of versions, so that a cursor from another process or from before a reset gets everything.
   */
  #epoch = randomUUID();
  readonly #usage: MountUsage;

  constructor(folder: string, usage: MountUsage) {
    this.folder = folder;
    this.#usage = usage;
    const fix = 'Give the folder of one plugin or theme';
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw mountError(folder, `it is no folder. ${fix}`);
    const addon = this.#identify(this.#scan());
    if (!addon) throw mountError(folder, `${NO_ADDON_REASON}. ${fix}`);
    this.addon = addon;
  }

  /** A zip of what has changed since the response that had this cursor. Undefined if nothing has. */
  changesSince(cursor: string): Uint8Array<ArrayBuffer> | undefined {
    const now = this.#scan();
    const [epoch, seen] = cursor.split(' ');
    const since = epoch === this.#epoch ? Number(seen) : 0;
    if (since === this.#version) return undefined;
    const found = this.#identify(now);
    if (found?.kind === this.addon.kind) this.addon = found;
    const entries: Zippable = {};
    const gone: string[] = [];
    for (const [path, { stats, version }] of this.#known) {
      if (version <= since) continue;
      const bytes = stats && this.#read(path);
      if (bytes) entries[MOUNT_FILES_PREFIX + path] = bytes;
      else gone.push(path.replace(/\/$/, ''));
    }
    const { main } = this.addon;
    const changes: MountChanges = {
      cursor: `${this.#epoch} ${this.#version}`,
      main,
      gone: since ? gone : undefined,
      leftOut: this.leftOut,
    };
    entries[MOUNT_CHANGES_ENTRY] = strToU8(JSON.stringify(changes));
    return zipSync(entries, { level: 0 }) as Uint8Array<ArrayBuffer>;
  }

  #identify(paths: Map<string, Stats>): IdentifiedAddon | undefined {
    const top = [...paths.keys()].filter((path) => !path.includes('/'));
    return identifyAddon(basename(this.folder), top, (name) => this.#read(name) ?? new Uint8Array());
  }

  #scan(): Map<string, Stats> {
    const { now, leftOut } = this.#attempt(() => this.#walk());
    this.#count(now);
    // A build with hashed file names leaves ever more deleted paths, so the history is reset when it grows too long.
    if (this.#known.size > 2 * MAX_MOUNT_FILES) {
      this.#known.clear();
      this.#epoch = randomUUID();
    }
    const version = this.#version + 1;
    const note = (path: string, stats?: Stats): void => {
      this.#known.set(path, { stats, version });
      this.#version = version;
    };
    for (const [path, { stats }] of this.#known) if (stats && !now.has(path)) note(path);
    for (const [path, stats] of now) if (!isFileUnchanged(stats, this.#known.get(path)?.stats)) note(path, stats);
    if (`${leftOut}` !== `${this.leftOut}`) [this.leftOut, this.#version] = [leftOut, version];
    return now;
  }

  #walk(): { now: Map<string, Stats>; leftOut: string[] } {
    const secrets = this.#secrets;
    const paths: string[] = [];
    secrets.beginWalk();
    const now = walkFolder(this.folder, LIMITS, {
      excludes: (entry) => secrets.isSecret(entry),
      onLeftOut: (path) => paths.push(path),
    });
    for (const [path, stats] of now) if (secrets.isAliasOfSecret(stats) && now.delete(path)) paths.push(path);
    const rest = paths.sort().splice(MAX_LISTED_PATHS);
    return { now, leftOut: rest.length ? [...paths, `and ${rest.length} more`] : paths };
  }

  #count(paths: Map<string, Stats>): void {
    const own = { files: paths.size, size: 0 };
    for (const stats of paths.values()) if (stats.isFile()) own.size += stats.size;
    const all = [...new Map(this.#usage).set(this.folder, own).values()];
    const total = (what: keyof WalkLimits): number => all.reduce((sum, each) => sum + each[what], 0);
    if (total('files') > MAX_ALL_MOUNTS_FILES || total('size') > MAX_ALL_MOUNTS_SIZE) {
      const limits = `${MAX_ALL_MOUNTS_FILES} files or ${MAX_ALL_MOUNTS_SIZE} bytes`;
      throw mountError(
        this.folder,
        `the mounts together hold more than the limit of ${limits}. Mount fewer, or smaller ones`,
      );
    }
    this.#usage.set(this.folder, own);
  }

  #read(path: string): Uint8Array | undefined {
    if (path.endsWith('/')) return new Uint8Array();
    return this.#attempt(() => {
      try {
        return readFileSync(join(this.folder, path));
      } catch (cause) {
        if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw cause;
        // The file was deleted since the scan. If it comes back with the same stats, it has to count as new.
        this.#known.set(path, { version: this.#version });
        return undefined;
      }
    });
  }

  #attempt<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      throw mountError(
        this.folder,
        `${errorMessage(cause)}. Mend that, or mount a folder with only the plugin or theme`,
      );
    }
  }
}
