// A site's files in memory: the form in which the shell, PHP's worker, the browser's storage and zips exchange them.

/** The most bytes in a site, in a zip of one, and in what such a zip unpacks to. */
export const MAX_SITE_SIZE = 536_870_912;
/** The most files and folders in a site, or in a zip of one. */
export const MAX_SITE_FILES = 100_000;

/** How far a new site's files are backdated. OPcache does not cache a file that is less than two seconds old. */
const BACKDATE_MS = 60_000;

/** A file's bytes, a folder, or a symbolic link. */
export type FileContent = Uint8Array<ArrayBuffer> | 'folder' | { link: string };

/** The modification time and Unix permissions of a file or folder. */
export interface FileAttributes {
  /** In milliseconds since 1970. */
  changedAt?: number;
  /** Absent for the default mode of a new file or folder. */
  mode?: number;
}

/** A file, folder or link of a site. Saved sites store this object as it is, so its field names are fixed. */
export interface FileEntry extends FileAttributes {
  content: FileContent;
}

/** All of a site's files, by absolute path in PHP's file system. */
export type SiteFiles = Map<string, FileEntry>;

/** The modification time for those of a site's files that have none of their own. */
export function defaultFileTime({ createdAt }: { createdAt: number }): number {
  return createdAt - BACKDATE_MS;
}

/** Throws unless this release can read a saved or exported site of that format version. `what` begins the message. */
export function assertKnownFormat(format: unknown, latest: number, what: string): void {
  if (Number.isInteger(format) && Number(format) >= 1 && Number(format) <= latest) return;
  throw new Error(`${what} has format ${format}, and this pagewire reads up to format ${latest}. Update pagewire.`);
}
