import { lstatSync, mkdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import { errorMessage } from '../../util/error-message.js';
import { decodeTextFile } from '../../util/node/text-file.js';
import { writeFileAtomic } from '../../util/node/write-file-atomic.js';
import type { CustomTools } from '../custom/custom-tools.js';
import { parseSavedToolFile, serializeRecipe } from '../saved/saved-file.js';
import type { SavedTools } from '../saved/saved-tools.js';
import { MAX_SITE_TOOL_FILE_SIZE } from './guess-names.js';
import { scanToolFolder } from './scan.js';

/** The total size of the files under `--site-tools`, in bytes. Each is kept in memory. */
export const MAX_SITE_TOOLS_SIZE = 134_217_728;

interface Entry {
  stamp: string;
  /** In bytes, of what was read. */
  size: number;
  fault?: string;
}

/** Names that Windows has for devices, whatever follows them. A repository with such a file can't be checked out there. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)\d)$/i;

/**
 * The folder of `--site-tools`. It passes each new, changed or deleted file on to the saved or the custom tools, and
 * writes saved tools.
 */
export class SiteToolFolder {
  hasBeenRead = false;
  /** The faults of files and folders that could not be read at all. */
  faults: readonly string[] = [];
  readonly #root: string;
  readonly #saved: SavedTools;
  readonly #custom: CustomTools;
  #entries = new Map<string, Entry>();
  #size = 0;

  constructor(root: string, saved: SavedTools, custom: CustomTools) {
    this.#root = root;
    this.#saved = saved;
    this.#custom = custom;
  }

  /** Reads the files that are new or have changed, and says whether anything has. */
  refresh(): boolean {
    this.hasBeenRead = true;
    const { files, faults } = scanToolFolder(this.#root);
    const [last, told] = [this.#entries, this.faults.join()];
    this.#entries = new Map();
    this.#size = 0;
    for (const [path, stats] of files) {
      const fits = this.#size + stats.size <= MAX_SITE_TOOLS_SIZE;
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${fits}`;
      const known = last.get(path);
      const entry = known?.stamp === stamp ? known : { stamp, ...this.#read(path, stats) };
      this.#entries.set(path, entry);
      this.#size += entry.size;
    }
    const gone = [...last.keys()].filter((path) => !files.has(path));
    for (const path of gone) this.#setFile(path, undefined);

    this.faults = [...faults, ...[...this.#entries.values()].flatMap(({ fault }) => fault ?? [])];
    const isNew = ([path, entry]: [string, Entry]): boolean => last.get(path) !== entry;
    return gone.length > 0 || [...this.#entries].some(isNew) || told !== this.faults.join();
  }

  /** The fault of each file that could not be read. */
  unreadableFiles(): { file: string; fault: string }[] {
    return [...this.#entries].flatMap(([path, { fault }]) => (fault ? { file: join(this.#root, path), fault } : []));
  }

  /**
   * Writes a saved tool's file. The site's files must have just been read. It is synchronous, so nothing comes between
   * checking a file and replacing it.
   */
  save(recipe: Recipe): SavedTool {
    const { name, url } = recipe;
    const earlier = this.#saved.toolsFor(url).find(({ tool }) => tool.name === name);
    const site = `${siteOf(url)}`.replace(/[^\w.-]+|^\./g, '_');
    const file = earlier?.file ?? join(this.#root, site, `${name}${DEVICE.test(name) ? '_' : ''}.json`);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && earlier?.isUnedited())) {
      const fix = 'Save it under another name, or ask the user to change or delete that file';
      throw new PagewireError('denied', `${file} is not as an agent saved it, so it is not overwritten. ${fix}.`);
    }
    const bytes = Buffer.from(serializeRecipe(recipe));
    assertSize(file, bytes.length, this.#size - (stats?.size ?? 0));
    // What could not be read again is never written.
    const saved = parseSavedToolFile(file, bytes) as SavedTool;
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic(file, bytes, stats?.mode);
    return saved;
  }

  #read(path: string, { size }: Stats): Omit<Entry, 'stamp'> {
    const file = join(this.#root, path);
    try {
      assertSize(file, size, this.#size);
      this.#setFile(path, readFileSync(file));
      return { size };
    } catch (cause) {
      this.#setFile(path, undefined);
      return { size: 0, fault: cause instanceof PagewireError ? cause.message : `${file}: ${errorMessage(cause)}.` };
    }
  }

  #setFile(path: string, bytes: Buffer | undefined): void {
    const file = join(this.#root, path);
    // As in Kernel's repository, a file's namespace is its folder's name, or its own where it is in none.
    const namespace = path.split('/').at(-2) ?? basename(path, '.js');
    if (path.endsWith('.json')) this.#saved.setFile(file, bytes);
    else this.#custom.setFile(file, namespace, bytes && decodeTextFile(file, bytes));
  }
}

function assertSize(file: string, size: number, ofOthers: number): void {
  const refusal = (cause: string): PagewireError => new PagewireError('over_limit', `${file}: ${cause}.`);
  if (size > MAX_SITE_TOOL_FILE_SIZE)
    throw refusal(`This is over ${MAX_SITE_TOOL_FILE_SIZE} bytes, the limit for a tool`);
  if (size + ofOthers > MAX_SITE_TOOLS_SIZE)
    throw refusal(`With this, the folder's tools are over the limit of ${MAX_SITE_TOOLS_SIZE} bytes. Delete some`);
}
