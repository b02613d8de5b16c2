import { renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { MAX_SETTLING_MS } from '../../core/activity.js';
import type { DownloadReport } from '../../core/download.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { makeNewFile } from '../../util/node/new-file.js';
import { freeDiskSpace } from './download-folder.js';

/** The downloads that a headless browser accepts in a minute. Nobody would see a page fill the disk there. */
export const MAX_DOWNLOADS_PER_MINUTE = 100;
/** The bytes of one download in a headless browser. */
export const MAX_DOWNLOAD_SIZE = 4_294_967_296;

/** The tab that a download is attributed to, and that reports it to agents. */
export interface DownloadingTab {
  reportDownload(download: DownloadReport): void;
  /** When each of its unfinished downloads began, by id. */
  readonly downloading: Map<string, number>;
}

interface Download {
  name: string;
  tab: DownloadingTab | undefined;
  /** Reports that the download has begun, if it outlasts the wait of its call. */
  timer: NodeJS.Timeout;
  /** In bytes, as far as it is known. */
  size: number;
  refusal?: string;
  /** Gives its last report. */
  end(ending: DownloadEnding): void;
}

type DownloadEnding = Pick<DownloadReport, 'note' | 'path' | 'hasFailed'>;

export interface DownloadOptions {
  folder: string;
  /** Nobody would see a page fill the disk. */
  unattended: boolean;
  tabOf(frameId: string): DownloadingTab | undefined;
}

const SLOW_MS = MAX_SETTLING_MS - 500;
const MINUTE_MS = 60_000;
/** How far a download may have got beyond the browser's last progress event. */
const UNREPORTED_BYTES = 100_000_000;

/** Has a launched browser save into `folder`, and reports each file's path to the tab that downloaded it. */
export function saveDownloads(root: CdpSession, { folder, unattended, tabOf }: DownloadOptions): void {
  const downloads = new Map<string, Download>();
  let recent: number[] = [];

  function refuse(guid: string, download: Download, cause: string): void {
    if (!download.refusal) void root.sendMayFail('Browser.cancelDownload', { guid });
    download.refusal = cause;
  }

  function begin({ guid, frameId, suggestedFilename, url }: Protocol.Browser.DownloadWillBeginEvent): void {
    const [name, tab, now] = [basename(suggestedFilename) || 'download', tabOf(frameId), performance.now()];
    let end!: Download['end'];
    const ended = new Promise<DownloadReport>((resolve) => {
      end = (ending) => {
        const report = { ...ending, url, beganAt: now };
        tab?.reportDownload(report);
        resolve(report);
      };
    });
    const note = `The page is downloading ${JSON.stringify(name)}. A later answer will say where it is.`;
    const reportSlow = (): void => tab?.reportDownload({ note, url, beganAt: now, ended });
    const download = { name, tab, size: 0, end, timer: setTimeout(reportSlow, SLOW_MS).unref() };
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
    download.size = Math.max(download.size, receivedBytes, totalBytes);
    if (unattended && download.size > MAX_DOWNLOAD_SIZE)
      refuse(guid, download, `the limit is ${MAX_DOWNLOAD_SIZE} bytes`);
    if (state === 'inProgress') return;
    const { name, tab, timer, refusal } = download;
    downloads.delete(guid);
    clearTimeout(timer);
    const isKept = state === 'completed' && !refusal;
    if (!isKept) discard(join(folder, guid));
    download.end(
      isKept ? nameSavedFile(folder, guid, name) : { note: describeFailure(folder, download), hasFailed: true },
    );
    tab?.downloading.delete(guid);
  }

  root.on('Browser.downloadWillBegin', begin);
  root.on('Browser.downloadProgress', advance);
  root.onEnd(() => {
    for (const { name, timer, end } of downloads.values()) {
      clearTimeout(timer);
      end({ note: `The download of ${JSON.stringify(name)} ended with its browser.`, hasFailed: true });
    }
  });
  // Left to name the files, the browser would overwrite one of the same name.
  void root.sendMayFail('Browser.setDownloadBehavior', {
    behavior: 'allowAndName',
    downloadPath: folder,
    eventsEnabled: true,
  });
}

/** A small file is there before it can be canceled, and the browser keeps a part that may be what has filled the disk. */
function discard(path: string): void {
  try {
    for (const each of [path, `${path}.crdownload`]) rmSync(each, { force: true });
  } catch (error) {
    // On Windows, the browser may still have it open.
    logIgnored(error);
  }
}

/** The browser does not say why a download has failed. */
function describeFailure(folder: string, { name, size, refusal }: Download): string {
  const subject = `The download of ${JSON.stringify(name)}`;
  if (refusal) return `${subject} was refused: ${refusal}.`;
  const room = freeDiskSpace(folder);
  if (room > size + UNREPORTED_BYTES) return `${subject} failed or was canceled.`;
  return `${subject} failed, and ${folder} has only ${room} bytes free. Ask the user to make room, then download it again.`;
}

/** Gives a finished file its name. */
function nameSavedFile(folder: string, guid: string, name: string): DownloadEnding {
  const saved = join(folder, guid);
  try {
    const path = makeNewFile(folder, name, (free) => renameSync(saved, free));
    return { note: `The page downloaded a file to ${path}`, path };
  } catch (cause) {
    const note = `The page downloaded ${JSON.stringify(name)}, which could not be given its name (${errorMessage(cause)}). It is at ${saved}`;
    return { note, path: saved };
  }
}
