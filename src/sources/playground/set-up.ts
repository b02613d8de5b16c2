import { execFile } from 'node:child_process';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { extract } from 'tar';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { bundleRuntime, phpEntrySource, RUNTIME_ENTRY } from './bundle-runtime.js';
import { cacheFolder, ensureCached } from './cache.js';
import {
  type PackageGroup,
  PLAYGROUND_CLI_PACKAGE,
  phpDownloads,
  phpFolderName,
  phpPackageName,
  RUNTIME_DOWNLOADS,
  RUNTIME_FOLDER_NAME,
  type RuntimePackage,
  SQLITE_ZIP,
  WORDPRESS_ASSETS,
  WORDPRESS_BUILDS_PACKAGE,
  WORDPRESS_ZIP,
} from './runtime-packages.js';

/** Where a download of the playground reports its progress, and what cancels it. */
export interface SetUpOptions {
  report(progress: string): void;
  signal?: AbortSignal;
}

type Assembly = (scratch: string, outdir: string, signal?: AbortSignal) => Promise<void>;

/** npm prints nothing while it downloads, so progress is reported at this interval. */
const HEARTBEAT_MS = 10_000;

/** The folder with PHP, WordPress and the Playground libraries. The first call downloads them. */
export function ensureRuntime(options: SetUpOptions): Promise<string> {
  return setUp(RUNTIME_FOLDER_NAME, RUNTIME_DOWNLOADS, assemble, options);
}

/** The folder with a PHP version other than the runtime's own. The first call downloads it. */
export function ensurePhp(version: string, options: SetUpOptions): Promise<string> {
  const bundle: Assembly = (...places) => bundleRuntime(phpEntrySource(phpPackageName(version)), ...places);
  return setUp(phpFolderName(version), phpDownloads(version), bundle, options);
}

function setUp(
  name: string,
  downloads: readonly PackageGroup[],
  assembly: Assembly,
  options: SetUpOptions,
): Promise<string> {
  const { report, signal } = options;
  return ensureCached(name, async (scratch) => {
    report(`Setting up the playground in ${cacheFolder()}. This happens once.`);
    const runtime = join(scratch, 'runtime');
    const steps: [string, () => Promise<void>][] = downloads.map(({ what, packages }) => [
      `Downloading ${what}`,
      () => download(packages, scratch, signal),
    ]);
    steps.push(['Putting it together', () => assembly(scratch, runtime, signal)]);
    for (const [index, [caption, work]] of steps.entries()) {
      const line = `[${index + 1}/${steps.length}] ${caption}`;
      const startedAt = Date.now();
      const heartbeat = setInterval(
        () => report(`${line}: ${Math.round((Date.now() - startedAt) / 1000)} s so far`),
        HEARTBEAT_MS,
      );
      report(line);
      await work().finally(() => clearInterval(heartbeat));
    }
    return runtime;
  }).catch((cause: NodeJS.ErrnoException & { stderr?: string }) => {
    const reason = cause.stderr?.trim().slice(0, 600) || errorMessage(cause);
    const fix = `It needs npm on the PATH, npm's registry, and 500 MB free in ${cacheFolder()}. Run it again to go on`;
    throw new PagewireError('unavailable', `The playground's set-up failed. ${fix}.\n${reason}`);
  });
}

/** The user's own npm knows their registry, proxy and credentials, checks each download, and keeps finished ones. */
async function download(packages: readonly RuntimePackage[], scratch: string, signal?: AbortSignal): Promise<void> {
  const specs = packages.map(({ name, version }) => `${name}@${version}`);
  // On Windows npm is a script, which only a shell can start.
  await promisify(execFile)('npm', ['pack', '--prefer-offline', '--loglevel=error', '--no-dry-run', ...specs], {
    cwd: scratch,
    shell: process.platform === 'win32',
    signal,
  });
  for (const { name, version, only = [] } of packages) {
    const cwd = join(scratch, 'node_modules', name);
    const file = join(scratch, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
    const paths = only.map((path) => `package/${path}`);
    await mkdir(cwd, { recursive: true });
    await extract({ file, cwd, strip: 1, strict: true, preserveOwner: false }, paths);
  }
}

async function assemble(scratch: string, runtime: string, signal?: AbortSignal): Promise<void> {
  await bundleRuntime(RUNTIME_ENTRY, scratch, runtime, signal);
  const take = (name: string, path: string, as: string): Promise<void> =>
    rename(join(scratch, 'node_modules', name, path), join(runtime, as));
  await take(WORDPRESS_BUILDS_PACKAGE, WORDPRESS_ZIP, 'wordpress.zip');
  await take(WORDPRESS_BUILDS_PACKAGE, WORDPRESS_ASSETS, 'wp-6.5');
  await take(WORDPRESS_BUILDS_PACKAGE, 'LICENSE', 'LICENSE');
  await take(PLAYGROUND_CLI_PACKAGE, SQLITE_ZIP, 'sqlite.zip');
}
