import { DEFAULT_PHP, versionRequestsOf } from '../protocol/playground/versions.js';
import { readBlueprint } from '../sources/playground/blueprint.js';
import { readMounts } from '../sources/playground/mount.js';
import type { ServedAssets } from '../sources/playground/routes.js';
import { ensurePhp, ensureRuntime } from '../sources/playground/set-up.js';
import { VersionChooser } from '../sources/playground/versions.js';
import type { HostContext } from './host-context.js';

/** The runtime, releases, mounts and Blueprint of this process's playground. */
export interface PlaygroundAssets extends ServedAssets {
  /** Downloads what the first site needs. Resolves to the warnings about its versions that the user has been given. */
  prepare(): Promise<string[]>;
}

/**
 * Reads the playground's flags into assets that download on first use. It throws for a flag that can be refused without
 * a download.
 */
export async function createPlaygroundAssets({ options, warn, onClose }: HostContext): Promise<PlaygroundAssets> {
  const given = options.playground ?? {};
  const stop = new AbortController();
  onClose(() => stop.abort());
  const setUp = { report: warn, signal: stop.signal };
  const blueprint = given.blueprint === undefined ? undefined : await readBlueprint(given.blueprint);
  const mounts = readMounts(given.mounts);
  const versions = new VersionChooser(given, setUp);
  const php = (version: string): Promise<string> => ensurePhp(version, setUp);

  const prepared = memoizeUntilFailure(async () => {
    const choice = await versions.choose(versionRequestsOf(blueprint));
    const runtime = await ensureRuntime(setUp);
    if (choice.php !== DEFAULT_PHP) await php(choice.php);
    for (const notice of choice.notices) warn(notice);
    return { runtime, notices: choice.notices };
  });
  const [runtime, prepare] = [async () => (await prepared()).runtime, async () => (await prepared()).notices];
  return { runtime, prepare, php, versions, mounts, blueprint };
}

/** Shares one run of `work`. After a failure, the next call tries again. */
function memoizeUntilFailure<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let run: Promise<Result> | undefined;
  return () =>
    (run ??= work().catch((cause) => {
      run = undefined;
      throw cause;
    }));
}
