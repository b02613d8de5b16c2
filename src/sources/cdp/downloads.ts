import { renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { messageOf } from '../../core/errors.js';
import { MAX_DOWNLOAD_SIZE, MAX_DOWNLOADS_PER_MINUTE, MAX_SETTLING_MS } from '../../core/limits.js';
import type { Session } from './cdp.js';
import { writeNewFile } from './download-folder.js';

/** The tab that a download is told of in. */
export interface Downloader {
  reportDownload(note: string): void;
  /** When each of its unfinished downloads began, by id. */
  readonly downloading: Map<string, number>;
}

interface Download {
  name: string;
  tab: Downloader | undefined;
  /** Says that it has begun, if it outlasts the wait of its call. */
  timer: NodeJS.Timeout;
  refusal?: string;
}

export interface DownloadOptions {
  folder: string;
  /** Nobody would see a page fill the disk. */
  unattended: boolean;
  tabOf(frameId: string): Downloader | undefined;
}

const SLOW_MS = MAX_SETTLING_MS - 500;
const MINUTE_MS = 60_000;

/** Has a launched browser save into `folder`, and tells where each file is. */
export function saveDownloads(root: Session, { folder, unattended, tabOf }: DownloadOptions): void {
  const downloads = new Map<string, Download>();
  let recent: number[] = [];

  function refuse(guid: string, download: Download, cause: string): void {
    if (!download.refusal) void root.tell('Browser.cancelDownload', { guid });
    download.refusal = cause;
  }

  function begin({ guid, frameId, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): void {
    const [name, tab, now] = [basename(suggestedFilename) || 'download', tabOf(frameId), performance.now()];
    const tell = (): void =>
      tab?.reportDownload(`The page is downloading ${JSON.stringify(name)}. A later answer will say where it is.`);
    const download = { name, tab, timer: setTimeout(tell, SLOW_MS).unref() };
    downloads.set(guid, download);
    tab?.downloading.set(guid, now);
    recent = recent.filter((at) => now - at < MINUTE_MS);
    if (unattended && recent.length >= MAX_DOWNLOADS_PER_MINUTE)
      refuse(guid, download, `the limit is ${MAX_DOWNLOADS_PER_MINUTE} downloads a minute`);
    else recent.push(now);
  }

  function advance({ guid, state, receivedBytes, totalBytes }: Protocol.Browser.DownloadProgressEvent): void {
    const download = downloads.get(guid);
    if (!download) return;
    if (unattended && Math.max(receivedBytes, totalBytes) > MAX_DOWNLOAD_SIZE)
      refuse(guid, download, `the limit is ${MAX_DOWNLOAD_SIZE} bytes`);
    if (state === 'inProgress') return;
    const { name, tab, timer, refusal } = download;
    downloads.delete(guid);
    clearTimeout(timer);
    // A small file is there before it can be canceled.
    if (refusal) rmSync(join(folder, guid), { force: true });
    const failure = `The download of ${JSON.stringify(name)} ${refusal ? `was refused: ${refusal}` : 'failed or was canceled'}.`;
    const note = state === 'completed' && !refusal ? keep(folder, guid, name) : failure;
    tab?.reportDownload(note);
    tab?.downloading.delete(guid);
  }

  root.on('Browser.downloadWillBegin', begin);
  root.on('Browser.downloadProgress', advance);
  // Left to name the files, the browser would overwrite one of the same name.
  void root.tell('Browser.setDownloadBehavior', {
    behavior: 'allowAndName',
    downloadPath: folder,
    eventsEnabled: true,
  });
}

/** Gives a finished file its name. Returns the note. */
function keep(folder: string, guid: string, name: string): string {
  const saved = join(folder, guid);
  try {
    // Claims the name, which another pagewire may want too.
    const path = writeNewFile(folder, name, '');
    renameSync(saved, path);
    return `The page downloaded a file to ${path}`;
  } catch (cause) {
    return `The page downloaded ${JSON.stringify(name)}, which could not be given its name (${messageOf(cause)}). It is at ${saved}`;
  }
}
