import { siteOf } from '../../core/site-tools.js';
import { errorMessage } from '../../util/error-message.js';
import { parseSavedToolFile, peekSavedToolSite, type SavedToolFile } from './saved-file.js';

interface Entry {
  file: string;
  site: string | undefined;
  /** Until they have been checked. */
  bytes?: Buffer;
  saved?: SavedToolFile;
  fault?: string;
}

/** A check takes about a millisecond. */
const CHECKS_AT_ONCE = 50;

/** The saved tools of the user's files. In a large folder, a file is checked when its site is open, or some time later. */
export class SavedTools {
  readonly #entries = new Map<string, Entry>();
  #bySite: Map<string | undefined, Entry[]> | undefined;

  /** Without bytes, the file is gone. */
  setFile(file: string, bytes: Buffer | undefined): void {
    if (bytes) this.#entries.set(file, { file, bytes, site: peekSavedToolSite(bytes) });
    else this.#entries.delete(file);
    this.#bySite = undefined;
  }

  /** Checks the files of this address's site, and those of none. Says whether there were any to check. */
  prepare(url: string): boolean {
    const due = [...this.#entriesOf(undefined), ...this.#entriesOf(siteOf(url))];
    return check(due.filter(({ bytes }) => bytes));
  }

  /** Checks some of the others, or with `onlyIfFew`, all or none. */
  checkMore({ onlyIfFew = false } = {}): boolean {
    const due = [...this.#entries.values()].filter(({ bytes }) => bytes);
    return !(onlyIfFew && due.length > CHECKS_AT_ONCE) && check(due.slice(0, CHECKS_AT_ONCE));
  }

  /** A name belongs to the first file by path. */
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
