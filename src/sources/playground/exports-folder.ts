// Writes exports to the user's disk, and reads imports from it.

import { readFileSync, type Stats, statSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { identifyAddon } from '../../protocol/playground/addons.js';
import { ownerAccessMode, readNormalizedZip, SITE_MANIFEST_NAME } from '../../protocol/playground/site-archive.js';
import { MAX_SITE_FILES, MAX_SITE_SIZE } from '../../protocol/playground/site-files.js';
import { writeZip, type ZipEntries, type ZipEntry } from '../../protocol/playground/zip.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { isPathInside } from '../../util/node/is-path-inside.js';
import { isIgnoredPath, walkFolder } from './walk.js';

/** Characters that some file system refuses in a name or takes for a path, and a leading dot. */
const UNSAFE = /[/\\:*?"<>|\p{Cc}]|^\./gu;
const MAX_NAME_LENGTH = 200;
const MAX_LISTED_NAMES = 30;
const ZIP = /\.zip$/i;

const invalid = (message: string): PagewireError => new PagewireError('invalid_input', message);

/** Makes a name into one that any file system takes as a single, visible file. */
export function toSafeFileName(name: string): string {
  return name.replace(UNSAFE, '-').slice(0, MAX_NAME_LENGTH);
}

/** The one folder that exports go to and imports come from. It refuses any path that leads out of it. */
export class ExportsFolder {
  readonly path: string;
  readonly #mounted: readonly string[];

  /** The folder is created at the first export. Nothing is ever written to the `mounted` folders. */
  constructor(typed: string, mounted: readonly string[] = []) {
    this.path = resolve(typed.trim());
    this.#mounted = mounted;
    if (statSync(this.path, { throwIfNoEntry: false })?.isDirectory() === false)
      throw invalid(`${this.path} is a file. Give a folder for exports.`);
  }

  /** Resolves a name, or the whole path of something directly in the folder. Throws for anything else. */
  pathOf(typed: string): string {
    const path = resolve(this.path, typed.trim());
    const name = path.slice(this.path.length).replace(/^[/\\]/, '');
    if (dirname(path) === this.path && name && toSafeFileName(name) === name) return path;
    throw invalid(`"${typed}" is not a name in ${this.path}. Give a plain one, such as "my-plugin" or "shop.zip".`);
  }

  /**
   * Writes a zip as it is, or unpacks it, without `top` at the start of its paths. It gets its name in one step, so a
   * failure leaves all as it was.
   */
  async write(name: string, zip: Uint8Array, { top = '', replace = false }): Promise<{ path: string; files: number }> {
    const path = this.pathOf(name);
    await this.#assertFree(path, replace);
    const entries = [...readNormalizedZip(zip)].filter(([each]) => ZIP.test(path) || !isIgnoredPath(each));
    let scratch: string | undefined;
    try {
      await mkdir(this.path, { recursive: true });
      scratch = await mkdtemp(join(this.path, '.unfinished-'));
      const [made, old] = [join(scratch, 'new'), join(scratch, 'old')];
      if (ZIP.test(path)) await writeFile(made, zip);
      else await unpack(made, entries, top);
      const isReplacing = await this.#assertFree(path, replace);
      if (isReplacing) await rename(path, old);
      await rename(made, path).catch(async (cause) => {
        if (isReplacing) await rename(old, path);
        throw cause;
      });
    } catch (cause) {
      if (cause instanceof PagewireError) throw cause;
      throw invalid(
        `${path} was not written (${errorMessage(cause)}). Check that its folder has room and can be written.`,
      );
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true }).catch(ignore());
    }
    return { path, files: entries.filter(([each]) => !each.endsWith('/')).length };
  }

  /** Reads an entry of the folder as a zip. A link may not lead out of the folder. */
  async read(name: string): Promise<Uint8Array> {
    const path = this.pathOf(name);
    const real = await realpath(path).catch(ignore());
    if (real && isPathInside(await realpath(this.path), real)) return readAsZip(path);
    const names = (await readdir(this.path).catch(ignore([]))).filter((each) => !each.startsWith('.'));
    const there = names.length ? `It has: ${names.slice(0, MAX_LISTED_NAMES).join(', ')}` : 'It is empty';
    throw invalid(real ? `${path} is a link out of its folder.` : `There is no "${name}" in ${this.path}. ${there}.`);
  }

  /** Throws unless the path may be written. Resolves to whether something there has to be replaced. */
  async #assertFree(path: string, replace: boolean): Promise<boolean> {
    const real = join(await realpath(this.path).catch(ignore(this.path)), path.slice(this.path.length));
    for (const folder of await Promise.all(this.#mounted.map((each) => realpath(each).catch(ignore(each))))) {
      if (isPathInside(real, folder) || isPathInside(folder, real))
        throw invalid(`${path} would change the mounted folder ${folder}. Choose another name, or another folder.`);
    }
    if (!(await lstat(path).catch(ignore()))) return false;
    if (!replace) throw invalid(`${path} is there already. Choose another name, or have it replaced.`);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) await assertReplaceable(path);
    return true;
  }
}

/** Throws unless the folder is empty or looks like an export: a site, plugin or theme with no Git checkout. */
async function assertReplaceable(folder: string): Promise<void> {
  const paths = await readdir(folder, { recursive: true });
  if (paths.some((path) => basename(path) === '.git'))
    throw invalid(`${folder} has a Git checkout, whose history a replacement would lose. Choose another name.`);
  const top = paths.filter(
    (path) => path === basename(path) && statSync(join(folder, path), { throwIfNoEntry: false })?.isFile(),
  );
  const isExport =
    top.includes(SITE_MANIFEST_NAME) || identifyAddon('', top, (name) => readFileSync(join(folder, name)));
  if (paths.length && !isExport)
    throw invalid(`${folder} is no site, plugin or theme, so it is not replaced. Choose another name.`);
}

/** Modes are narrowed by the umask, and the user can always edit and delete what is written. */
async function unpack(folder: string, entries: [string, ZipEntry][], top: string): Promise<void> {
  const pathOf = (name: string): string => join(folder, name.startsWith(top) ? name.slice(top.length) : name);
  await mkdir(folder);
  // Sorted, so that a folder comes before what is in it.
  for (const [name, { bytes, mode: given }] of entries.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
    const [path, mode] = [pathOf(name), given === undefined ? given : given | ownerAccessMode(name)];
    if (!isPathInside(folder, path)) throw new Error(`it has a path that leads out of its folder: ${name}`);
    await mkdir(dirname(path), { recursive: true });
    // `wx` makes it an error when a case-insensitive disk takes two names for one, which would lose a file.
    await (name.endsWith('/') ? mkdir(path, { recursive: true, mode }) : writeFile(path, bytes, { flag: 'wx', mode }));
  }
  // Last, since a new file changes its folder's time.
  for (const [name, { changedAt }] of entries)
    if (changedAt !== undefined) await utimes(pathOf(name), new Date(changedAt), new Date(changedAt));
}

async function readEntry(path: string, stats: Stats): Promise<ZipEntry> {
  const bytes = stats.isFile() ? await readFile(path) : new Uint8Array();
  // Windows has no modes, and gives a folder one that nobody could enter.
  return { bytes, changedAt: stats.mtimeMs, mode: process.platform === 'win32' ? undefined : stats.mode & 0o777 };
}

/** Reads a zip file, or packs a folder or a single-file plugin into a zip. */
export async function readAsZip(path: string): Promise<Uint8Array> {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size > MAX_SITE_SIZE) throw new Error(`it is over the limit of ${MAX_SITE_SIZE} bytes`);
    if (stats.isFile() && /\.php$/i.test(path))
      return writeZip(new Map([[basename(path), await readEntry(path, stats)]]), 0);
    if (stats.isFile()) return await readFile(path);
    const entries: ZipEntries = new Map();
    for (const [name, each] of walkFolder(path, { files: MAX_SITE_FILES, size: MAX_SITE_SIZE }))
      entries.set(name, await readEntry(join(path, name), each));
    return writeZip(entries, 0);
  } catch (cause) {
    throw invalid(
      `${path} can't be imported: ${errorMessage(cause)}. Give the folder or zip of a site, a plugin or a theme.`,
    );
  }
}
