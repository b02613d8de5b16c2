import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import type { FileContent, FileEntry, SiteFiles } from '../../../protocol/playground/site-files.js';
import { assertKnownFormat } from '../../../protocol/playground/site-files.js';
import type { FileChanges } from '../worker/protocol.js';
import type { CookieJar } from './cookies.js';
import type { MountRecord } from './mount.js';

/** The format version of a saved site. A site of a later format is listed, but never opened or changed. */
export const SITE_FORMAT = 2;

/** Everything about a site but its files. A saved site's is stored in IndexedDB, so the field names are fixed. */
export interface SiteRecord {
  format: number;
  id: string;
  name: string;
  createdAt: number;
  cookies: CookieJar;
  /** The PHP version. Absent for the default. */
  php?: string;
  mounts?: MountRecord[];
}

interface Schema extends DBSchema {
  sites: { key: string; value: SiteRecord };
  /** Format 1 stored only the content. Such a file stays so until it changes, so that opening a site needs no room. */
  files: { key: [siteId: string, path: string]; value: FileEntry | FileContent };
}

let opened: Promise<IDBPDatabase<Schema>> | undefined;

function database(): Promise<IDBPDatabase<Schema>> {
  // With no version asked for, a database that a later release has upgraded still opens.
  opened ??= openDB<Schema>('pagewire-playground', undefined, {
    upgrade(created) {
      created.createObjectStore('sites', { keyPath: 'id' });
      created.createObjectStore('files');
    },
    terminated() {
      opened = undefined;
    },
  });
  return opened;
}

/** The key range of a site's files. In IndexedDB, every array sorts after every string. */
function filesOf(id: string): IDBKeyRange {
  return IDBKeyRange.bound([id, ''], [id, []]);
}

function asEntry(stored: FileEntry | FileContent): FileEntry {
  return typeof stored === 'object' && 'content' in stored ? stored : { content: stored };
}

/** The records of all sites in the browser's IndexedDB. */
export async function listSavedSites(): Promise<SiteRecord[]> {
  return (await database()).getAll('sites');
}

/** Reads a saved site from IndexedDB. Throws if its format is a later one. */
export async function loadSite(id: string): Promise<{ record: SiteRecord; files: SiteFiles } | undefined> {
  const transaction = (await database()).transaction(['sites', 'files']);
  const record = await transaction.objectStore('sites').get(id);
  if (!record) return undefined;
  assertKnownFormat(record.format, SITE_FORMAT, `The saved site "${record.name}"`);
  const files = transaction.objectStore('files');
  const [keys, entries] = await Promise.all([files.getAllKeys(filesOf(id)), files.getAll(filesOf(id))]);
  return {
    record: { ...record, format: SITE_FORMAT },
    files: new Map(keys.map(([, path], index) => [path, asEntry(entries[index] as FileEntry | FileContent)])),
  };
}

/** Writes a site's record and changed files in one transaction, so an interrupted save leaves the last good copy. */
export async function storeSite(record: SiteRecord, changes: FileChanges): Promise<void> {
  const transaction = (await database()).transaction(['sites', 'files'], 'readwrite');
  const files = transaction.objectStore('files');
  const steps: Promise<unknown>[] = [transaction.done];
  try {
    steps.push(transaction.objectStore('sites').put(record));
    for (const [path, entry] of changes)
      steps.push(entry ? files.put(entry, [record.id, path]) : files.delete([record.id, path]));
  } catch (cause) {
    transaction.abort();
    steps.push(Promise.reject(cause));
  }
  await Promise.all(steps);
}

/** Removes a site's record and files from IndexedDB. */
export async function deleteSite(id: string): Promise<void> {
  const transaction = (await database()).transaction(['sites', 'files'], 'readwrite');
  await Promise.all([
    transaction.done,
    transaction.objectStore('sites').delete(id),
    transaction.objectStore('files').delete(filesOf(id)),
  ]);
}
