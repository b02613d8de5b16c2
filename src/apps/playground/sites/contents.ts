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
  /** It holds something that a new site would not. */
  hasWork = false;
  /** Changes that storage has not taken yet. They go with the next ones, so the stored site is never a mixture. */
  readonly #unstored: FileChanges = new Map();
  #hasFailed = false;
  /** In bytes. */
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

  /** Runs that are each within the limit must not add up to a site that can't be exported, or that ends its tab. */
  checkLimits(changes: FileChanges): string | undefined {
    let [count, size] = [this.files.size, this.#size];
    // One that was saved so by an earlier release goes on working.
    if (isOverLimit(count, size)) return undefined;
    for (const [path, entry] of changes) {
      count += Number(Boolean(entry)) - Number(this.files.has(path));
      size += sizeOf(entry) - sizeOf(this.files.get(path));
    }
    if (!isOverLimit(count, size)) return undefined;
    return `The site would be over the limit of ${MAX_SITE_FILES} files or ${MAX_SITE_SIZE} bytes. Delete some of its files`;
  }

  /** Says whether there is anything to store. */
  apply({ changes, attributes }: JobEffects): boolean {
    // Only a folder can be missing, where a zip named just the files in it.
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

  /** Like `save`, to be called between jobs. */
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
