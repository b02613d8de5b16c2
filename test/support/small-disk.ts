// A real disk that fills up: a tmpfs that is mounted in a namespace of its own, and ends with the process that holds it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BIN } from './pagewire.js';

const NEW_NAMESPACES = ['--user', '--map-root-user', '--mount'];

/** Only on Linux, and not where users may have no namespaces. */
export const canMakeSmallDisk =
  spawnSync('unshare', [...NEW_NAMESPACES, 'mount', '-t', 'tmpfs', 'none', tmpdir()]).status === 0;

/** Mounts a disk of that size, for tests of what happens when it is full. */
export async function smallDisk(megabytes) {
  const home = mkdtempSync(join(tmpdir(), 'pw-'));
  const [mountPoint, bin] = [join(home, 'disk'), join(home, 'enter.cjs')];
  mkdirSync(mountPoint);
  const script = `mount -t tmpfs -o size=${megabytes}m none "$0" && echo && exec cat`;
  const holder = spawn('unshare', [...NEW_NAMESPACES, 'sh', '-c', script, mountPoint]);
  await once(holder.stdout, 'data');
  const enter = ['--target', `${holder.pid}`, '--user', '--mount', '--preserve-credentials', process.execPath, BIN];
  const args = `[...${JSON.stringify(enter)}, ...process.argv.slice(2)]`;
  writeFileSync(bin, `require('node:child_process').spawn('nsenter', ${args}, { stdio: 'inherit' });`);
  const root = `/proc/${holder.pid}/root${mountPoint}`;
  const filler = join(root, 'filler');
  const free = () => rmSync(filler, { force: true });
  return {
    /** Its path from outside. Chromium finishes no download there. */
    root,
    /** Its path for a pagewire that is started with `bin`. */
    mountPoint,
    bin,
    free,
    /** Leaves that many bytes, so that a write begins and then fails. */
    fill(room) {
      free();
      const { bavail, bsize } = statfsSync(root);
      writeFileSync(filler, Buffer.alloc(bavail * bsize - room));
    },
    async close() {
      holder.stdin.end();
      await once(holder, 'exit');
      rmSync(home, { recursive: true });
    },
  };
}
