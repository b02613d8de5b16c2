import { withoutCredentials } from '../util/url-credentials.js';
import { PagewireError } from './errors.js';

/** How long a command waits for the download that its address turned out to be. Its browser ends with it. */
export const MAX_DOWNLOAD_WAIT_MS = 600_000;

/** What is known of one download. */
export interface DownloadReport {
  /** A sentence for the agent. */
  note: string;
  /** When the download began, by `performance.now()`. */
  beganAt: number;
  /** The address that gave the file, after any redirects. The extension withholds it. */
  url?: string;
  /** Where the finished file is. Only a browser that pagewire launched says so. */
  path?: string;
  hasFailed?: boolean;
  /** The last report of a download that is still under way, where the browser will give one. */
  ended?: Promise<DownloadReport>;
}

/**
 * An address gave a file, and so no page. This is an error for a caller that needs a page, such as a saved tool. A
 * caller that only goes to the address catches it, and answers with the download.
 */
export class DownloadInsteadOfPage extends PagewireError {
  /** The address that was asked for. */
  readonly url: URL;
  /** Absent where the browser has said nothing more of the download. */
  readonly download: DownloadReport | undefined;

  constructor(url: URL, download: DownloadReport | undefined) {
    const note = download?.note ?? 'The browser has not said what became of it.';
    super('unavailable', `${withoutCredentials(url.href)} is a file to download, not a page. ${note}`);
    this.url = url;
    this.download = download;
  }
}

/** Whether this was thrown for an address whose file is saved, or is being saved. */
export function isStartedDownload(thrown: unknown): thrown is DownloadInsteadOfPage & { download: DownloadReport } {
  return thrown instanceof DownloadInsteadOfPage && thrown.download !== undefined && !thrown.download.hasFailed;
}
