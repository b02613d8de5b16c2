import type { MountedAddon } from '../../../protocol/playground/http-api.js';
import type { PhpError } from '../worker/php-errors.js';
import type { FileChanges } from '../worker/protocol.js';
import type { SiteContents } from './contents.js';
import { type MountContext, SiteMount } from './mount.js';
import type { PhpWorker } from './php-worker.js';

/** All of a site's mounts, and the checks that keep the site from changing them. */
export class SiteMounts {
  readonly #contents: SiteContents;
  readonly #onProblem: MountContext['onProblem'];
  #all: SiteMount[];

  constructor(contents: SiteContents, worker: PhpWorker, onProblem: MountContext['onProblem']) {
    const { record, files } = contents;
    this.#contents = contents;
    this.#onProblem = onProblem;
    this.#all = (record.mounts ?? []).map((mount) => new SiteMount(mount, { worker, files, onProblem }));
  }

  /** Syncs every mount. Returns undefined for a site that has none, which saves each of its requests a wait. */
  sync(): Promise<unknown> | undefined {
    return this.#all.length ? Promise.all(this.#all.map((mount) => mount.sync())) : undefined;
  }

  /**
   * Activates the mounts that are pending. One plugin may need another, so failures are retried for as long as any
   * succeeds.
   */
  async activatePending(): Promise<void> {
    const pending = (): SiteMount[] => this.#all.filter(({ record }) => record.isPending);
    for (let before = Infinity; pending().length < before; ) {
      before = pending().length;
      for (const mount of pending()) await mount.activateIfPending();
    }
  }

  /**
   * Reports where the site's mounts differ from pagewire's current ones, since edits on the disk would then have no
   * effect.
   */
  reportMismatches(mounted: readonly MountedAddon[]): void {
    const [own, given] = [this.#all.map(({ record }) => record.folder), mounted.map(({ folder }) => folder)];
    const problems = [
      ...given
        .filter((folder) => !own.includes(folder))
        .map((folder) => `This site does not follow ${folder}. A new site would.`),
      ...own
        .filter((folder) => !given.includes(folder))
        .map((folder) => `${folder} is not mounted, so this site has its last copy.`),
    ];
    this.#onProblem('mounts', problems.join('\n') || undefined);
  }

  followed(): SiteMount[] {
    return this.#all.filter(({ isFollowed }) => isFollowed);
  }

  findContaining(path: string): SiteMount | undefined {
    return this.#all.find((mount) => mount.contains(path));
  }

  readOnlyFiles(): string[] {
    return this.#all.flatMap((mount) => mount.readOnlyFiles());
  }

  assertWritable(path: string): void {
    throwIfMounted(this.followed().find((mount) => mount.contains(path)));
  }

  /** Throws for a path that came from the disk. What PHP has added to a mounted folder may be deleted. */
  assertDeletable(path: string): void {
    throwIfMounted(this.followed().find((mount) => mount.isFromDisk(path) || mount.root.startsWith(`${path}/`)));
  }

  /**
   * Handles the changes that the site itself has made. Returns a log notice for each followed mount that they touch.
   */
  handleSiteChanges(changes: FileChanges): PhpError[] {
    const touched = this.#all.filter((mount) => [...changes.keys()].some((path) => mount.isFromDisk(path)));
    for (const mount of touched) mount.invalidate();
    // A copy that was edited while nothing was mounted is the site's own, and a later mount must not overwrite it.
    const own = touched.filter(({ isFollowed }) => !isFollowed);
    if (own.length) {
      this.#all = this.#all.filter((mount) => !own.includes(mount));
      this.#contents.record.mounts = this.#all.map(({ record }) => record);
    }
    return touched
      .filter(({ isFollowed }) => isFollowed)
      .map((mount) => ({ level: 'Notice', message: `${describe(mount)}, so the changes to it are undone.` }));
  }
}

function describe({ root, record }: SiteMount): string {
  return `${root} is mounted from ${record.folder}`;
}

function throwIfMounted(mount: SiteMount | undefined): void {
  if (mount) throw new Error(`${describe(mount)}, and is read-only here. Edit it on the disk.`);
}
