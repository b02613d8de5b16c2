import { existsSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import './watch-listeners.cjs';
import '../../src/util/node/debug-output.js';

const FILE = join(tmpdir(), `pagewire-listener-errors-${process.pid}`);
const PRELOAD = `--require ${JSON.stringify(resolve('test/support/watch-listeners.cjs'))}`;

process.env.PAGEWIRE_TEST_LISTENER_ERRORS = FILE;
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} ${PRELOAD}`;

/** What pagewire's listeners have thrown since the last call, in this process or in one that it started. */
export function takeListenerErrors() {
  if (!existsSync(FILE)) return '';
  const text = readFileSync(FILE, 'utf8');
  rmSync(FILE);
  return text;
}
