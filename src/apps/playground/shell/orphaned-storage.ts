import type { SiteManager } from '../sites/site-manager.js';

const OWNER = /^scope:([\w-]+)\//;

/** Removes the localStorage items and IndexedDB databases of sites that no longer exist. See in-site/storage.ts. */
export async function clearOrphanedStorage(sites: SiteManager): Promise<void> {
  // Storage is listed before the sites, so that a site that is created meanwhile loses nothing.
  const [keys, databases] = [Object.keys(localStorage), await indexedDB.databases()];
  const ids = new Set((await sites.list()).map(({ id }) => id));
  function isOrphaned(name = ''): boolean {
    const [, owner] = OWNER.exec(name) ?? [];
    return owner !== undefined && !ids.has(owner);
  }
  for (const key of keys.filter((each) => isOrphaned(each))) localStorage.removeItem(key);
  for (const { name } of databases) if (name && isOrphaned(name)) indexedDB.deleteDatabase(name);
}
