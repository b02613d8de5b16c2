// A plugin or a theme as a zip, in the form that wp-admin's upload takes.
import { type Addon, addonFolderOf, type IdentifiedAddon, identifyAddon } from '../../../protocol/playground/addons.js';
import { addZipEntry, assertIsFileTree, joinZipPath, toFileEntry } from '../../../protocol/playground/site-archive.js';
import type { SiteFiles } from '../../../protocol/playground/site-files.js';
import { writeZip, type ZipEntries, type ZipEntry } from '../../../protocol/playground/zip.js';

/** A plugin or a theme that was read from a zip, ready to be installed. */
export interface AddonArchive {
  addon: IdentifiedAddon;
  /** Its files, by the paths that they get in a site. */
  entries: SiteFiles;
}

/** Packs one of a site's plugins or themes. Links are left out, and a single-file plugin gets a folder. */
export function zipAddon({ kind, slug }: Addon, files: SiteFiles): Uint8Array<ArrayBuffer> {
  const [root, parent] = [addonFolderOf({ kind, slug }), addonFolderOf({ kind, slug: '' })];
  const entries: ZipEntries = new Map();
  for (const [path, entry] of files)
    if (path.startsWith(`${root}/`)) addZipEntry(entries, path.slice(parent.length), entry);
  const single = files.get(`${root}.php`);
  if (!entries.size && single?.content instanceof Uint8Array) addZipEntry(entries, `${slug}/${slug}.php`, single);
  if (entries.size) return writeZip(entries, 3);

  const names = [...files.keys()].flatMap((path) => (path.startsWith(parent) ? path.slice(parent.length) : []));
  const slugs = new Set(
    names.map((name) => name.replace(/\/.*|\.php$/s, '')).filter((name) => name && name !== 'index'),
  );
  throw new Error(`The site has no ${kind} "${slug}". It has: ${[...slugs].sort().join(', ') || 'none'}.`);
}

/**
 * Finds a plugin or a theme in what `readNormalizedZip` gives. One at the very top of its zip gets `name` as its slug.
 */
export function findAddonInZip(zipped: ZipEntries, name: string): AddonArchive | undefined {
  const paths = [...zipped.keys()];
  const folders = new Set(paths.flatMap((path) => /^[^/]+\//.exec(path) ?? []));
  for (const root of ['', ...(folders.size === 1 ? folders : [])]) {
    const within = paths
      .filter((path) => path.startsWith(root) && path !== root)
      .map((path) => path.slice(root.length));
    const read = (path: string): ZipEntry => zipped.get(root + path) as ZipEntry;
    const top = within.filter((path) => !path.includes('/'));
    const addon = identifyAddon(/^\.*\/?$/.test(root) ? name : root.slice(0, -1), top, (path) => read(path).bytes);
    if (!addon) continue;
    const entries: SiteFiles = new Map(
      within.map((path) => [joinZipPath(addonFolderOf(addon), path), toFileEntry(path, read(path))]),
    );
    assertIsFileTree(entries);
    return { addon, entries };
  }
  return undefined;
}
