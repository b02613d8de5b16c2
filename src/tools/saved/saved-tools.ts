import { siteOf } from '../../core/site-tools.js';
import { errorMessage } from '../../util/error-message.js';
import { parseSavedToolFile, peekSavedToolSite, type SavedToolFile } from './saved-file.js';

interface Entry {
  file: string;
  site: string | undefined;
  /** The file's content, kept only until it has been validated. */
  bytes?: Buffer;
  saved?: SavedToolFile;
  fault?: string;
}

/** How many files are validated in one go. Each takes about a millisecond. */
const CHECKS_AT_ONCE = 50;

/** The saved tools of the user's files. In a large folder, a file is checked when its site is open, or some time later. */
export class SavedTools {
  readonly #entries = new Map<string, Entry>();
  #bySite: Map<string | undefined, Entry[]> | undefined;

  /** Adds or updates a file, or removes it if `bytes` is undefined. */
  setFile(file: string, bytes: Buffer | undefined): void {
    if (bytes) this.#entries.set(file, { file, bytes, site: peekSavedToolSite(bytes) });
    else this.#entries.delete(file);
    this.#bySite = undefined;
  }

  /** Validates the files for this URL's site, and those that name no site. Returns whether there were any. */
  prepare(url: string): boolean {
    const due = [...this.#entriesOf(undefined), ...this.#entriesOf(siteOf(url))];
    return check(due.filter(({ bytes }) => bytes));
  }

  /**
   * Validates the next batch of files, and returns whether there were any. With `onlyIfFew`, it does nothing unless
   * that batch is the last.
   */
  checkMore({ onlyIfFew = false } = {}): boolean {
    const due = [...this.#entries.values()].filter(({ bytes }) => bytes);
    return !(onlyIfFew && due.length > CHECKS_AT_ONCE) && check(due.slice(0, CHECKS_AT_ONCE));
  }

  /** The saved tools for this URL's site. Of two with one name, the first file by path wins. */
  toolsFor(url: string): SavedToolFile[] {
    return [...firstByName(this.#entriesOf(siteOf(url))).values()];
  }

  faults(): string[] {
    return [...this.#sites().values()].flatMap((entries) => {
      const owners = firstByName(entries);
      return entries.flatMap(({ file, saved, fault }) => {
        const owner = saved && owners.get(saved.tool.name);
        if (!owner || owner === saved) return fault ?? [];
        return `${file}: ${owner.file} has a tool of this name for the same site. Rename one.`;
      });
    });
  }

  brokenFiles(): { file: string; fault: string }[] {
    return [...this.#entries.values()].flatMap(({ file, fault }) => (fault ? { file, fault } : []));
  }

  #entriesOf(site: string | undefined): Entry[] {
    return this.#sites().get(site) ?? [];
  }

  #sites(): Map<string | undefined, Entry[]> {
    if (this.#bySite) return this.#bySite;
    const bySite = new Map<string | undefined, Entry[]>();
    for (const entry of [...this.#entries.values()].sort((a, b) => (a.file < b.file ? -1 : 1))) {
      const entries = bySite.get(entry.site) ?? [];
      entries.push(entry);
      bySite.set(entry.site, entries);
    }
    this.#bySite = bySite;
    return bySite;
  }
}

function check(entries: Entry[]): boolean {
  for (const entry of entries) {
    try {
      entry.saved = parseSavedToolFile(entry.file, entry.bytes as Buffer);
    } catch (cause) {
      entry.fault = errorMessage(cause);
    }
    entry.bytes = undefined;
  }
  return entries.length > 0;
}

function firstByName(entries: Entry[]): Map<string, SavedToolFile> {
  const tools = new Map<string, SavedToolFile>();
  for (const { saved } of entries) if (saved && !tools.has(saved.tool.name)) tools.set(saved.tool.name, saved);
  return tools;
}
