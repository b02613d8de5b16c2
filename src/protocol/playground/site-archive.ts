import { strFromU8, strToU8 } from 'fflate';
import { errorMessage } from '../../util/error-message.js';
import { CONSTANTS_FILE, DOCUMENT_ROOT } from './paths.js';
import type { FileEntry, SiteFiles } from './site-files.js';
import { assertKnownFormat, defaultFileTime } from './site-files.js';
import { type ReadZipOptions, readZip, writeZip, type ZipEntries, type ZipEntry } from './zip.js';

const EXPORT_FORMAT = 1;
/** The file in an exported site that has its format version, name, old URL, PHP version, constants and links. */
export const SITE_MANIFEST_NAME = 'pagewire-site.json';
/** Every WordPress has this file at its root. */
const WORDPRESS_MARKER = /(?<=^|\/)wp-settings\.php$/;

interface Manifest {
  format: number;
  name: string;
  /** The site's URL at the time of the export, which its posts may link to. */
  siteUrl: string;
  php?: string;
  /** The PHP constants that a Blueprint defined, as JSON text. */
  constants?: string;
  /** Symbolic links, by their path below the document root. */
  links: Record<string, string>;
}

/** An exported site or a WordPress release, unpacked. Only an export has more than `files`. */
export interface SiteArchive {
  files: SiteFiles;
  name?: string;
  siteUrl?: string;
  php?: string;
}

/** Packs a site as an export: its document root, and a manifest. */
export function zipSite(
  record: { name: string; php?: string; createdAt: number },
  files: SiteFiles,
  siteUrl: string,
): Uint8Array<ArrayBuffer> {
  const { name, php } = record;
  const constants = files.get(CONSTANTS_FILE)?.content;
  const manifest: Manifest = { format: EXPORT_FORMAT, name, siteUrl, php, links: Object.create(null) };
  if (constants instanceof Uint8Array) manifest.constants = strFromU8(constants);
  const entries: ZipEntries = new Map();
  for (const [path, entry] of files) {
    if (!path.startsWith(`${DOCUMENT_ROOT}/`)) continue;
    const { content } = entry;
    if (content === 'folder' || content instanceof Uint8Array)
      addZipEntry(entries, path.slice(1), { ...entry, changedAt: entry.changedAt ?? defaultFileTime(record) });
    else manifest.links[path.slice(DOCUMENT_ROOT.length + 1)] = content.link;
  }
  entries.set(SITE_MANIFEST_NAME, { bytes: strToU8(JSON.stringify(manifest, null, 2)) });
  return writeZip(entries, 3);
}

/** Adds a site's file or folder to a zip's entries. A link is skipped. */
export function addZipEntry(entries: ZipEntries, path: string, { content, ...attributes }: FileEntry): void {
  if (content === 'folder') entries.set(`${path}/`, { bytes: new Uint8Array(), ...attributes });
  else if (content instanceof Uint8Array) entries.set(path, { bytes: content, ...attributes });
}

/** Converts a zip's entry to a site's file or folder. */
export function toFileEntry(path: string, { bytes, ...attributes }: ZipEntry): FileEntry {
  return { content: path.endsWith('/') ? 'folder' : (bytes as Uint8Array<ArrayBuffer>), ...attributes };
}

/** Like `readZip`, with the packing tool's quirks removed: backslashes, a leading `./`, and `__MACOSX/`. */
export function readNormalizedZip(zip: Uint8Array, origin?: ReadZipOptions): ZipEntries {
  const unzipped = readZip(zip, origin);
  // Some tools on Windows write backslashes. In an export, one is part of a name.
  const withSlashes = (path: string): string => (unzipped.has(SITE_MANIFEST_NAME) ? path : path.replaceAll('\\', '/'));
  const entries = [...unzipped].map(([path, zipped]) => [withSlashes(path).replace(/^\.\//, ''), zipped] as const);
  return new Map(entries.filter(([path]) => path && !path.startsWith('__MACOSX/')));
}

/** Unpacks an exported site or a WordPress release. Throws if the zip holds neither. */
export function unzipSite(zip: Uint8Array, origin?: ReadZipOptions): SiteArchive {
  return requireSiteInZip(readNormalizedZip(zip, origin));
}

/** Like `findSiteInZip`, but throws if the zip holds no WordPress. */
export function requireSiteInZip(entries: ZipEntries): SiteArchive {
  const site = findSiteInZip(entries);
  if (site) return site;
  throw new Error('The zip holds no WordPress. Choose an exported site, or a whole release.');
}

/** Reads an exported site or a WordPress release, in whatever folder of the zip it lies. */
export function findSiteInZip(entries: ZipEntries): SiteArchive | undefined {
  const paths = [...entries.keys()].sort((a, b) => a.length - b.length);
  const manifestPath = paths.find((path) => `/${path}`.endsWith(`/${SITE_MANIFEST_NAME}`));
  const manifest = manifestPath ? readManifest((entries.get(manifestPath) as ZipEntry).bytes) : undefined;
  const root = paths.find((path) => WORDPRESS_MARKER.test(path))?.replace(WORDPRESS_MARKER, '');
  if (root === undefined) return undefined;

  const files: SiteFiles = new Map();
  for (const [path, zipped] of entries) {
    if (path === root || path === manifestPath || !path.startsWith(root)) continue;
    const entry = toFileEntry(path, zipped);
    // A release has to be writable in order to be installed and updated, whatever modes it was packed with.
    if (!manifest && entry.mode !== undefined) entry.mode |= ownerAccessMode(path);
    files.set(joinZipPath(DOCUMENT_ROOT, path.slice(root.length)), entry);
  }
  for (const [path, link] of Object.entries(manifest?.links ?? {}))
    files.set(joinZipPath(DOCUMENT_ROOT, path), { content: { link: `${link}` } });
  if (manifest?.constants) files.set(CONSTANTS_FILE, { content: new TextEncoder().encode(manifest.constants) });
  assertIsFileTree(files);
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return { files, name: text(manifest?.name), siteUrl: text(manifest?.siteUrl), php: text(manifest?.php) };
}

/** The permission bits that give the owner full access to a zip's file or folder. */
export function ownerAccessMode(path: string): number {
  return path.endsWith('/') ? 0o700 : 0o600;
}

/** Throws if a path is both a file and a folder, which would otherwise fail halfway through writing. */
export function assertIsFileTree(files: SiteFiles): void {
  for (const path of files.keys()) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const above = files.get(path.slice(0, end))?.content;
      if (above === 'folder') break;
      if (above) throw new Error(`The zip has ${path.slice(0, end)} both as a file and as a folder. Pack it again.`);
    }
  }
}

/** Puts a zip's path below a folder. Throws if it has a `..`. */
export function joinZipPath(folder: string, path: string): string {
  const steps = path.split('/').filter((step) => step && step !== '.');
  if (steps.includes('..')) throw new Error(`The zip has a path that leads out of its folder: ${path}`);
  return [folder, ...steps].join('/');
}

function readManifest(bytes: Uint8Array): Manifest {
  let manifest: Manifest;
  try {
    manifest = Object(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (cause) {
    throw new Error(`The zip's ${SITE_MANIFEST_NAME} is not JSON: ${errorMessage(cause)}`);
  }
  assertKnownFormat(manifest.format, EXPORT_FORMAT, 'The exported site');
  return manifest;
}
