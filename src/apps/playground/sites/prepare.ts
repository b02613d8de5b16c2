import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import initialSettings from '../php/initial-settings.php';
import replaceSiteUrl from '../php/replace-site-url.php';
import { formatPhpError, isFatalPhpError } from '../worker/php-errors.js';
import type { SiteMounts } from './mounts.js';
import type { PhpWorker } from './php-worker.js';

/** What is done to a new site before its first use. */
export interface SiteSetup {
  /** The address that an imported site had when it was exported. */
  oldUrl?: string;
  blueprint?: JsonObject;
}

/** The parts of a site that its set-up uses, and where it reports. */
export interface SetupContext {
  siteUrl: string;
  worker: PhpWorker;
  mounts: SiteMounts;
  onProgress(caption: string): void;
  /** Reports a failure that leaves the site usable. */
  onProblem(topic: string, problem: string): void;
}

/**
 * Sets up a new site: replaces its old URL, activates its mounts and runs its Blueprint. Rejects only if PHP can't
 * start.
 */
export async function prepareSite({ oldUrl = '', blueprint }: SiteSetup, context: SetupContext): Promise<void> {
  const { siteUrl, worker, mounts, onProgress, onProblem } = context;
  const attempt = (what: string, work: () => Promise<unknown> | undefined): Promise<unknown> =>
    Promise.resolve(work()).catch((cause) => onProblem(what, `${what} failed. ${errorMessage(cause).slice(0, 2000)}`));

  await worker.runJob('fileExists', '/');
  onProgress('Starting WordPress');
  await attempt("Replacing the site's old address", async () => {
    const script = {
      code: replaceSiteUrl,
      env: { OLD_URL: oldUrl, NEW_URL: siteUrl },
      purpose: 'the import',
      isLong: true,
    };
    const fatal = (await worker.runJob('run', script)).logged.find(isFatalPhpError);
    if (fatal) throw new Error(formatPhpError(fatal));
  });
  // A site with a broken plugin is still worth opening.
  if (!oldUrl) await worker.runJob('run', { code: initialSettings, purpose: 'the start' }).catch(ignore());
  await attempt('Mounting', () => mounts.sync()?.then(() => mounts.activatePending()));
  if (!blueprint) return;
  onProgress('Running the Blueprint');
  await attempt('The Blueprint', () => worker.runJob('blueprint', blueprint));
  // The Blueprint may have installed what a mounted plugin needs.
  await mounts.activatePending();
}
