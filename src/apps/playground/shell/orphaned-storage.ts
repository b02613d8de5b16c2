import type { SiteManager } from '../sites/site-manager.js';

const OWNER = /^scope:([\w-]+)\//;

/** Removes what the pages of sites that are gone have left in the browser's storage. See in-site/storage.ts. */
export async function clearOrphanedStorage(sites: SiteManager): Promise<void> {
  // In this order, a site that begins meanwhile has no name among these.
  const [keys, databases] = [Object.keys(localStorage), await indexedDB.databases()];
  const ids = new Set((await sites.list()).map(({ id }) => id));
  function isOrphaned(name = ''): boolean {
    const [, owner] = OWNER.exec(name) ?? [];
    return owner !== undefined && !ids.has(owner);
  }
  for (const key of keys.filter((each) => isOrphaned(each))) localStorage.removeItem(key);
  for (const { name } of databases) if (name && isOrphaned(name)) indexedDB.deleteDatabase(name);
}
