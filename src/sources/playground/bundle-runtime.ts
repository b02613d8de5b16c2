import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

/**
 * The source of the runtime bundle's entry, whose types are in apps/playground/worker/runtime.ts. The Blueprint library
 * is large, so it loads only when one is run.
 */
export const RUNTIME_ENTRY = `
export { PHP, loadPHPRuntime, __private__dont__use as internals } from '@php-wasm/universal';
export { sendmailSpawnHandler } from '@php-wasm/util';
export { getPHPLoaderModule } from '@php-wasm/web-8-3';
export { bootWordPressAndRequestHandler } from '@wp-playground/wordpress';
export const loadBlueprints = () => import('@wp-playground/blueprints');
`;

/** The source of the entry for a bundle with only one PHP version, from the npm package `name`. */
export function phpEntrySource(name: string): string {
  return `export { getPHPLoaderModule } from '${name}';`;
}

/** Imports that are left unresolved. Only Node, and a Blueprint's resources from Git, reach them. */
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
