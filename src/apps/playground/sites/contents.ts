import type { FileEntry, SiteFiles } from '../../../protocol/playground/site-files.js';
import { MAX_SITE_FILES, MAX_SITE_SIZE } from '../../../protocol/playground/site-files.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import type { FileChanges, JobEffects } from '../worker/protocol.js';
import { type SiteRecord, storeSite } from './store.js';

const sizeOf = (entry?: FileEntry | null): number => (entry?.content instanceof Uint8Array ? entry.content.length : 0);
const isOverLimit = (count: number, size: number): boolean => count > MAX_SITE_FILES || size > MAX_SITE_SIZE;

/** A site's record and files as its last finished job left them. Once it is saved, every change is stored too. */
export class SiteContents {
  readonly record: SiteRecord;
  readonly files: SiteFiles;
  isSaved: boolean;
  /** The site has changes that a new site would not have. */
  hasWork = false;
  /**
   * Changes that IndexedDB has not accepted yet. They are written with the next ones, so the stored site is always
   * consistent.
   */
  readonly #unstored: FileChanges = new Map();
  #hasFailed = false;
  /** The total size of the files, in bytes. */
  #size = 0;

  constructor(record: SiteRecord, files: SiteFiles, isSaved: boolean) {
    this.record = record;
    this.files = files;
    this.isSaved = isSaved;
    for (const entry of files.values()) this.#size += sizeOf(entry);
  }

  /** Whether something would be lost if the tab closed now. */
  get hasUnsavedChanges(): boolean {
    return this.isSaved ? this.#hasFailed : this.hasWork;
  }

  /**
   * Gives the reason if these changes would put the site over its limits. Runs that are each within the limit must not
   * add up to a site that can't be exported, or that crashes its tab.
   */
  checkLimits(changes: FileChanges): string | undefined {
    let [count, size] = [this.files.size, this.#size];
    // A site that an earlier release saved over the limits goes on working.
    if (isOverLimit(count, size)) return undefined;
    for (const [path, entry] of changes) {
      count += Number(Boolean(entry)) - Number(this.files.has(path));
      size += sizeOf(entry) - sizeOf(this.files.get(path));
    }
    if (!isOverLimit(count, size)) return undefined;
    return `The site would be over the limit of ${MAX_SITE_FILES} files or ${MAX_SITE_SIZE} bytes. Delete some of its files`;
  }

  /** Applies a job's changes to the files. Returns whether there is anything to store. */
  apply({ changes, attributes }: JobEffects): boolean {
    // Entries whose attributes alone changed. Only a folder can be missing, where a zip listed just the files in it.
    const stamped: FileChanges = new Map(
      [...attributes].map(([path, each]) => [path, { content: this.files.get(path)?.content ?? 'folder', ...each }]),
    );
    for (const [path, entry] of [...changes, ...stamped]) {
      this.#size += sizeOf(entry) - sizeOf(this.files.get(path));
      if (entry) this.files.set(path, entry);
      else if (!this.files.delete(path)) continue;
      if (this.isSaved) this.#unstored.set(path, entry);
    }
    return this.#unstored.size > 0;
  }

  /** Writes the pending changes of a saved site. Like `save`, it must be called between jobs. */
  async store(): Promise<void> {
    if (!this.isSaved) return;
    await this.#write(this.#unstored);
    this.#unstored.clear();
  }

  async save(): Promise<void> {
    await (this.isSaved ? this.store() : this.#write(this.files));
    this.isSaved = true;
    // Otherwise the browser may clear the site away when the disk runs low.
    navigator.storage.persist().catch(ignore());
  }

  async #write(changes: FileChanges): Promise<void> {
    await storeSite(this.record, changes).catch((cause) => {
      this.#hasFailed = true;
      // Chromium gives this error no message.
      const reason = cause?.name === 'QuotaExceededError' ? 'its storage is full' : errorMessage(cause);
      const fix = 'Delete other saved sites or free some disk space, then save it again; or export it';
      throw new Error(`The browser did not store "${this.record.name}" (${reason}). ${fix}.`);
    });
    this.#hasFailed = false;
  }
}
