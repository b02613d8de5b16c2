import { isUtf8 } from 'node:buffer';
import { lstatSync, mkdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, PagewireError } from '../../core/errors.js';
import { MAX_SITE_TOOL_FILE_SIZE } from '../../core/limits.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import { readSavedFile, type SavedFile, textOfRecipe } from './saved-file.js';
import { scan } from './scan.js';

interface Entry {
  stamp: string;
  saved?: SavedFile;
  fault?: string;
}

/** Takes a file of code, or hears that it has gone. */
export type CodeReader = (file: string, namespace: string, source: string | undefined) => void;

/** Names that Windows has for devices, whatever follows them. A repository with such a file can't be checked out there. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)\d)$/i;

/** The folder of `--site-tools`. It reads saved tools itself, and passes code on. */
export class Folder {
  hasBeenRead = false;
  readonly #root: string;
  readonly #readCode: CodeReader;
  #entries = new Map<string, Entry>();
  #bySite = new Map<string, SavedFile[]>();
  #faults: string[] = [];

  constructor(root: string, readCode: CodeReader) {
    this.#root = root;
    this.#readCode = readCode;
  }

  savedFor(url: string): readonly SavedFile[] {
    return this.#bySite.get(siteOf(url) ?? '') ?? [];
  }

  faults(): readonly string[] {
    return this.#faults;
  }

  /** Reads the files that are new or have changed, and says whether anything has. */
  refresh(): boolean {
    this.hasBeenRead = true;
    const { files, faults } = scan(this.#root);
    const last = this.#entries;
    this.#entries = new Map();
    for (const [path, stats] of files) {
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      const known = last.get(path);
      this.#entries.set(path, known?.stamp === stamp ? known : { stamp, ...this.#read(path, stats) });
    }
    const gone = [...last.keys()].filter((path) => !files.has(path));
    for (const path of gone) this.#passOn(path, undefined);

    const told = this.#faults.join();
    this.#faults = [...faults, ...this.#index()];
    const isNew = ([path, entry]: [string, Entry]): boolean => last.get(path) !== entry;
    return gone.length > 0 || [...this.#entries].some(isNew) || told !== this.#faults.join();
  }

  /** The folder has to be fresh. Nothing is awaited between the look at a file and its replacement. */
  save(recipe: Recipe): SavedTool {
    const { name, url } = recipe;
    const earlier = this.savedFor(url).find(({ tool }) => tool.name === name);
    const site = `${siteOf(url)}`.replace(/[^\w.-]+|^\./g, '_');
    const file = earlier?.file ?? join(this.#root, site, `${name}${DEVICE.test(name) ? '_' : ''}.json`);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && earlier?.isAsSaved())) {
      const fix = 'Save it under another name, or ask the user to change or delete that file';
      throw new PagewireError('denied', `${file} is not as an agent saved it, so it is not overwritten. ${fix}.`);
    }
    const bytes = Buffer.from(textOfRecipe(recipe));
    assertSize(file, bytes.length);
    // What could not be read again is never written.
    const saved = readSavedFile(file, bytes) as SavedTool;
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, bytes);
    return saved;
  }

  #read(path: string, { size }: Stats): Omit<Entry, 'stamp'> {
    const file = join(this.#root, path);
    try {
      assertSize(file, size);
      const bytes = readFileSync(file);
      if (path.endsWith('.json')) return { saved: readSavedFile(file, bytes) };
      if (!isUtf8(bytes)) throw new Error('This is not UTF-8. Save the file as UTF-8');
      // The decoder drops a byte order mark.
      this.#passOn(path, new TextDecoder().decode(bytes));
      return {};
    } catch (cause) {
      this.#passOn(path, undefined);
      return { fault: cause instanceof PagewireError ? cause.message : `${file}: ${messageOf(cause)}.` };
    }
  }

  /** As in Kernel's repository, a file's namespace is its folder's name, or its own where it is in none. */
  #passOn(path: string, source: string | undefined): void {
    if (!path.endsWith('.js')) return;
    this.#readCode(join(this.#root, path), path.split('/').at(-2) ?? basename(path, '.js'), source);
  }

  /** Gives the faults of the files. */
  #index(): string[] {
    this.#bySite = new Map();
    return [...this.#entries.values()].flatMap(({ saved, fault }) => {
      if (!saved) return fault ?? [];
      const site = siteOf(saved.recipe.url) ?? '';
      const tools = this.#bySite.get(site) ?? [];
      const twin = tools.find(({ tool }) => tool.name === saved.tool.name);
      if (twin) return `${saved.file}: ${twin.file} has a tool of this name for the same site. Rename one.`;
      tools.push(saved);
      this.#bySite.set(site, tools);
      return [];
    });
  }
}

function assertSize(file: string, size: number): void {
  if (size <= MAX_SITE_TOOL_FILE_SIZE) return;
  throw new PagewireError(
    'over_limit',
    `${file}: This is over ${MAX_SITE_TOOL_FILE_SIZE} bytes, the limit for a tool.`,
  );
}
