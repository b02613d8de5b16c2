import type { MountedAddon } from '../server.js';
import type { PhpError } from '../worker/php-errors.js';
import type { Changes } from '../worker/protocol.js';
import type { Contents } from './contents.js';
import type { Engine } from './engine.js';
import { Mount, type MountOwner } from './mount.js';

/** All of a site's mounts, and what keeps the site from changing them. */
export class Mounts {
  readonly #contents: Contents;
  readonly #onProblem: MountOwner['onProblem'];
  #all: Mount[];

  constructor(contents: Contents, engine: Engine, onProblem: MountOwner['onProblem']) {
    const { record, files } = contents;
    this.#contents = contents;
    this.#onProblem = onProblem;
    this.#all = (record.mounts ?? []).map((mount) => new Mount(mount, { engine, files, onProblem }));
  }

  /** Absent for a site that has none, which then loses no time. */
  catchUp(): Promise<unknown> | undefined {
    return this.#all.length ? Promise.all(this.#all.map((mount) => mount.catchUp())) : undefined;
  }

  /** One may need another, so those that fail are tried again for as long as any succeeds. */
  async activatePending(): Promise<void> {
    const pending = (): Mount[] => this.#all.filter(({ record }) => record.isPending);
    for (let before = Infinity; pending().length < before; ) {
      before = pending().length;
      for (const mount of pending()) await mount.activateIfPending();
    }
  }

  /** Tells where the site differs from what pagewire mounts now, since edits on the disk would then have no effect. */
  review(mounted: readonly MountedAddon[]): void {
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

  followed(): Mount[] {
    return this.#all.filter(({ isFollowed }) => isFollowed);
  }

  holding(path: string): Mount | undefined {
    return this.#all.find((mount) => mount.holds(path));
  }

  readOnlyFiles(): string[] {
    return this.#all.flatMap((mount) => mount.readOnlyFiles());
  }

  assertWritable(path: string): void {
    refuse(this.followed().find((mount) => mount.holds(path)));
  }

  /** What PHP has added to a mounted folder may go. */
  assertDeletable(path: string): void {
    refuse(this.followed().find((mount) => mount.gave(path) || mount.root.startsWith(`${path}/`)));
  }

  /** Takes what the site itself has changed. Gives a word of warning for each mount whose files are among that. */
  noteChanges(changes: Changes): PhpError[] {
    const touched = this.#all.filter((mount) => [...changes.keys()].some((path) => mount.gave(path)));
    for (const mount of touched) mount.distrust();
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

function describe({ root, record }: Mount): string {
  return `${root} is mounted from ${record.folder}`;
}

function refuse(mount: Mount | undefined): void {
  if (mount) throw new Error(`${describe(mount)}, and is read-only here. Edit it on the disk.`);
}
