import { basename, dirname, resolve } from 'node:path';
import { joinPlayground } from '../../host/playground-join.js';
import { ExportsFolder, readAsZip } from '../../sources/playground/exports-folder.js';
import { expandHome } from '../../util/node/home.js';
import { EXIT_CODES } from '../exit.js';
import { print, warn } from '../terminal.js';

/** The flags of `pagewire export` and `pagewire import`. */
export interface TransferFlags {
  port: number;
  site?: string;
  plugin?: string;
  theme?: string;
  name?: string;
  replace?: boolean;
}

/** Never aborts, since a command is canceled by ending its process. */
const { signal } = new AbortController();

/** Runs `pagewire export`, and prints the path that it wrote. Resolves to the exit code. */
export async function exportFromPlayground(
  typed: string,
  { port, site: siteId, ...order }: TransferFlags,
): Promise<number> {
  const path = resolve(expandHome(typed.trim()));
  const isZip = !order.name && /\.zip$/i.test(path);
  const [folder, name] = [new ExportsFolder(isZip ? dirname(path) : path), isZip ? basename(path) : order.name];
  const playground = await joinPlayground(port, warn);
  print((await playground.export(folder, { ...order, name, siteId }, signal)).path);
  return EXIT_CODES.ok;
}

/** Runs `pagewire import`, and prints the id of the site. Resolves to the exit code. */
export async function importIntoPlayground(typed: string, { port, site: siteId }: TransferFlags): Promise<number> {
  const path = resolve(expandHome(typed.trim()));
  const zip = await readAsZip(path);
  const imported = await (await joinPlayground(port, warn)).import(path, zip, { siteId }, signal);
  print(imported.siteId);
  if (imported.message) warn(imported.message);
  return imported.message && imported.kind !== 'site' ? EXIT_CODES.failed : EXIT_CODES.ok;
}
