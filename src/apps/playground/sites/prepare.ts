import { messageOf } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/tool.js';
import { ignore } from '../../../util/ignore.js';
import firstSettings from '../php/first-settings.php';
import moveIn from '../php/move-in.php';
import { isFatal, lineOf } from '../worker/php-errors.js';
import type { Engine } from './engine.js';
import type { Mounts } from './mounts.js';

export interface Preparation {
  /** Where an exported site was. */
  oldUrl?: string;
  blueprint?: JsonObject;
}

export interface Workshop {
  siteUrl: string;
  engine: Engine;
  mounts: Mounts;
  onProgress(caption: string): void;
  /** One that leaves the site usable. */
  onProblem(topic: string, problem: string): void;
}

/** Starts a new site. It rejects if PHP can't start. */
export async function prepareSite({ oldUrl = '', blueprint }: Preparation, workshop: Workshop): Promise<void> {
  const { siteUrl, engine, mounts, onProgress, onProblem } = workshop;
  const attempt = (what: string, work: () => Promise<unknown> | undefined): Promise<unknown> =>
    Promise.resolve(work()).catch((cause) => onProblem(what, `${what} failed. ${messageOf(cause).slice(0, 2000)}`));

  await engine.do('fileExists', '/');
  onProgress('Starting WordPress');
  await attempt("Replacing the site's old address", async () => {
    const script = { code: moveIn, env: { OLD_URL: oldUrl, NEW_URL: siteUrl }, purpose: 'the import', isLong: true };
    const fatal = (await engine.do('run', script)).logged.find(isFatal);
    if (fatal) throw new Error(lineOf(fatal));
  });
  // A site with a broken plugin is still worth opening.
  if (!oldUrl) await engine.do('run', { code: firstSettings, purpose: 'the start' }).catch(ignore());
  await attempt('Mounting', () => mounts.catchUp()?.then(() => mounts.activatePending()));
  if (!blueprint) return;
  onProgress('Running the Blueprint');
  await attempt('The Blueprint', () => engine.do('blueprint', blueprint));
  // It may have installed what a mounted plugin needs.
  await mounts.activatePending();
}
