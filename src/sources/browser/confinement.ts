// A snap or Flatpak browser has a /tmp of its own, and sees only parts of the home folder.

import { execFile } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ignore, logIgnored } from '../../util/ignore.js';

/** The snap or Flatpak sandbox that a browser runs in, which limits the folders that it can use. */
export interface Confinement {
  kind: 'snap' | 'Flatpak';
  /** The snap's name, or the Flatpak's id. */
  name: string;
  /** The browser can write below it, and sees it under the same path. */
  folder: string;
  /** The path of the snap's command or of `flatpak`, which starts the browser, where that is known. */
  starter?: string;
}

const MAX_WRAPPER_SIZE = 16_384;
const MAX_SYMLINKS = 8;
const FLATPAK_ANSWER_MS = 5000;
const SNAP_COMMAND = /\/snap\/bin\/([\w-]+)[\w.-]*$/;
/** Where the `removable-media` interface lets a snap write. */
const MEDIA = /^\/(media|mnt|run\/media)\//;

/**
 * Finds out whether the browser at this path is a snap or a Flatpak. It follows symlinks and reads a wrapper script such
 * as Ubuntu's chromium-browser, and runs nothing.
 */
export function detectConfinement(browser: string): Confinement | undefined {
  if (process.platform !== 'linux') return undefined;
  // The last is the snap's own name, where an earlier one is an alias.
  const command = followSymlinks(resolve(browser)).findLast((path) => SNAP_COMMAND.test(path));
  return command ? snapAt(command) : parseWrapperScript(readScript(browser));
}

/** The snap or Flatpak that a shell script starts. Only a command counts: not a comment, a test or a message that names one. */
export function parseWrapperScript(script: string): Confinement | undefined {
  for (const line of script.split('\n').filter((each) => /snap|flatpak/.test(each))) {
    const words = line.replace(/["']/g, '').trim().split(/\s+/);
    const [program = '', verb, ...rest] = words[0] === 'exec' ? words.slice(1) : words;
    if (/^#|=/.test(program)) continue;
    if (SNAP_COMMAND.test(program)) return snapAt(program);
    const name = verb === 'run' && rest.find((word) => /^\w[\w.-]*$/.test(word));
    if (!name) continue;
    if (/(^|\/)snap$/.test(program)) return snap(name.replace(/\..*/, ''));
    if (/(^|\/)flatpak$/.test(program))
      return { kind: 'Flatpak', name, folder: join(homedir(), '.var/app', name, 'data'), starter: pathOrNone(program) };
  }
  return undefined;
}

/** Whether the browser can write to a folder that exists. */
export async function canConfinedBrowserWrite(
  { kind, name, folder, starter }: Confinement,
  path: string,
): Promise<boolean> {
  // Both kinds of sandbox judge a symlink by its target.
  const real = realpathSync(path);
  if (kind === 'snap') {
    const [top = '', owner, part = ''] = relative(realpathSync(homedir()), real).split('/');
    if (top === '..') return MEDIA.test(real);
    if (top === 'snap') return owner === name && /^(common|x?\d+)$/.test(part);
    return top !== '' && !top.startsWith('.');
  }
  if (existsSync(folder) && `${real}/`.startsWith(`${realpathSync(dirname(folder))}/`)) return true;
  // Each Flatpak has its own permissions, and its user can change them. With no answer, the browser may try.
  const asking = promisify(execFile)(starter ?? 'flatpak', ['info', `--file-access=${real}`, name], {
    timeout: FLATPAK_ANSWER_MS,
  });
  const access = await asking.then(({ stdout }) => stdout.trim()).catch(ignore());
  return access !== 'hidden' && access !== 'read-only';
}

function snap(name: string): Confinement {
  return { kind: 'snap', name, folder: join(homedir(), 'snap', name, 'common') };
}

function snapAt(command: string): Confinement {
  return { ...snap(SNAP_COMMAND.exec(command)?.[1] ?? ''), starter: pathOrNone(command) };
}

function pathOrNone(word: string): string | undefined {
  return /^\/[^$]*$/.test(word) ? word : undefined;
}

function followSymlinks(start: string): string[] {
  const paths = [start];
  try {
    for (let path = start; paths.length < MAX_SYMLINKS; paths.push(path))
      path = resolve(realpathSync(dirname(path)), readlinkSync(path));
  } catch (error) {
    // The last path is not a symlink.
    logIgnored(error);
  }
  return paths;
}

function readScript(path: string): string {
  try {
    const text = statSync(path).size <= MAX_WRAPPER_SIZE ? readFileSync(path, 'utf8') : '';
    return text.startsWith('#!') ? text : '';
  } catch (error) {
    // A program need not be readable.
    logIgnored(error);
    return '';
  }
}
