import { strFromU8, strToU8 } from 'fflate';
import { errorMessage } from '../../util/error-message.js';
import { CONSTANTS_FILE, DOCUMENT_ROOT } from './paths.js';
import type { FileEntry, SiteFiles } from './site-files.js';
import { assertKnownFormat, defaultFileTime } from './site-files.js';
import { type ReadZipOptions, readZip, writeZip, type ZipEntries, type ZipEntry } from './zip.js';

const EXPORT_FORMAT = 1;
export const SITE_MANIFEST_NAME = 'pagewire-site.json';
/** Every WordPress has this file at its root. */
const WORDPRESS_MARKER = /(?<=^|\/)wp-settings\.php$/;

interface Manifest {
  format: number;
  name: string;
  /** Where the site was, which its posts may link to. */
  siteUrl: string;
  php?: string;
  /** As JSON text. */
  constants?: string;
  /** Symbolic links, by their path below the document root. */
  links: Record<string, string>;
}

export interface SiteArchive {
  files: SiteFiles;
  name?: string;
  siteUrl?: string;
  php?: string;
}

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

/** A link is left out. */
export function addZipEntry(entries: ZipEntries, path: string, { content, ...attributes }: FileEntry): void {
  if (content === 'folder') entries.set(`${path}/`, { bytes: new Uint8Array(), ...attributes });
  else if (content instanceof Uint8Array) entries.set(path, { bytes: content, ...attributes });
}

export function toFileEntry(path: string, { bytes, ...attributes }: ZipEntry): FileEntry {
  return { content: path.endsWith('/') ? 'folder' : (bytes as Uint8Array<ArrayBuffer>), ...attributes };
}

/** A zip's files and folders, without what the tool that packed them has added. */
export function readNormalizedZip(zip: Uint8Array, origin?: ReadZipOptions): ZipEntries {
  const unzipped = readZip(zip, origin);
  // Some tools on Windows write backslashes. In an export, one is part of a name.
  const withSlashes = (path: string): string => (unzipped.has(SITE_MANIFEST_NAME) ? path : path.replaceAll('\\', '/'));
  const entries = [...unzipped].map(([path, zipped]) => [withSlashes(path).replace(/^\.\//, ''), zipped] as const);
  return new Map(entries.filter(([path]) => path && !path.startsWith('__MACOSX/')));
}

export function unzipSite(zip: Uint8Array, origin?: ReadZipOptions): SiteArchive {
  return requireSiteInZip(readNormalizedZip(zip, origin));
}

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
    // A release has to be installed and updated, wherever it was packed.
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

/** What lets its owner do everything with an entry of a zip. */
export function ownerAccessMode(path: string): number {
  return path.endsWith('/') ? 0o700 : 0o600;
}

/** No disk can take anything else, and it would fail only halfway through. */
export function assertIsFileTree(files: SiteFiles): void {
  for (const path of files.keys()) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const above = files.get(path.slice(0, end))?.content;
      if (above === 'folder') break;
      if (above) throw new Error(`The zip has ${path.slice(0, end)} both as a file and as a folder. Pack it again.`);
    }
  }
}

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
