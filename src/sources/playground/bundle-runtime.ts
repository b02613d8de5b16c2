import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** What worker/runtime.ts describes. Blueprints are large, so they load only where one is run. */
export const RUNTIME_ENTRY = `
export { PHP, loadPHPRuntime, __private__dont__use as internals } from '@php-wasm/universal';
export { sendmailSpawnHandler } from '@php-wasm/util';
export { getPHPLoaderModule } from '@php-wasm/web-8-3';
export { bootWordPressAndRequestHandler } from '@wp-playground/wordpress';
export const loadBlueprints = () => import('@wp-playground/blueprints');
`;

export function phpEntrySource(name: string): string {
  return `export { getPHPLoaderModule } from '${name}';`;
}

/** Only Node, and resources from Git, reach these. */
const EXTERNALS = ['worker_threads', 'events', 'fs', 'path', './git-*'];

/** Joins the packages in `folder`/node_modules into modules that a browser's worker can import. */
export async function bundleRuntime(
  entry: string,
  folder: string,
  outdir: string,
  signal?: AbortSignal,
): Promise<void> {
  await writeFile(join(folder, 'runtime.js'), entry);
  await writeFile(join(folder, 'no-octokit.js'), 'export class Octokit {}');
  const flags = [
    ...['--bundle', '--splitting', '--format=esm', '--log-level=error', `--outdir=${outdir}`],
    ...['--loader:.wasm=file', '--loader:.so=empty', '--alias:octokit=./no-octokit.js'],
    ...EXTERNALS.map((name) => `--external:${name}`),
  ];
  const esbuild = join(folder, 'node_modules/esbuild-wasm/bin/esbuild');
  await promisify(execFile)(process.execPath, [esbuild, 'runtime.js', ...flags], { cwd: folder, signal });
}
