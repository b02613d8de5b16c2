// A second Chromium on a profile opens a window in the first, or kills it if it is slow to answer. So none is started.

import {
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statfsSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { attempt } from '../../util/ignore.js';
import { isProcessRunning } from '../../util/node/is-process-running.js';
import { sleep } from '../../util/waiting.js';

interface LockOwner {
  host: string;
  pid: number;
}

const CLAIM = 'pagewire-claim-1';
const BROWSER_LOCK = 'SingletonLock';
/** A process id means nothing in another container or after a restart, so the owner renews the lock file's mtime. */
const HEARTBEAT_MS = 500;
/** Long enough to see a heartbeat, and for an owner that is just closing. */
const LOCK_WAIT_MS = 2000;
const POLL_MS = 100;
/** Linux's numbers for NFS, SMB, CIFS, SMB2, AFS, Ceph and Lustre. */
const NETWORK_FILE_SYSTEMS = [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x5346414f, 0xc36400, 0xbd00bd0];

/** Locks a profile folder for one browser, or throws an error that names its owner. Returns the function that unlocks. */
export async function lockProfile(folder: string): Promise<() => void> {
  const release = await claim(folder);
  try {
    await waitForOtherBrowser(folder);
    return release;
  } catch (error) {
    release();
    throw error;
  }
}

/**
 * The lock among pagewire processes, since the browser's own comes too late for two that start together. Its file names
 * the owner and is shared with other releases, so a lock library's bare directory can't stand in for it.
 */
async function claim(folder: string): Promise<() => void> {
  const file = join(folder, CLAIM);
  const own = `${hostname()}-${process.pid}`;
  const read = (): string | undefined => attempt(() => readFileSync(file, 'utf8'));
  const lastBeat = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  const [firstBeat, until] = [lastBeat(), performance.now() + LOCK_WAIT_MS];
  while (!create(file, own)) {
    const owner = parseLockOwner(read());
    const hasEnded = owner?.host === hostname() && !isProcessRunning(owner.pid);
    if (!hasEnded && performance.now() < until) await sleep(POLL_MS);
    else if (hasEnded || lastBeat() === firstBeat) rmSync(file, { force: true });
    else
      throw profileInUseError(
        folder,
        'another pagewire',
        owner,
        'End it, or let agents share one with "pagewire serve"',
      );
  }
  const heartbeat = setInterval(() => attempt(() => utimesSync(file, new Date(), new Date())), HEARTBEAT_MS).unref();
  let isHeld = true;
  return () => {
    clearInterval(heartbeat);
    if (isHeld && read() === own) attempt(() => rmSync(file));
    isHeld = false;
  };
}

/** Chromium on Windows has no such lock: there, a browser that pagewire did not start shows only as a failed start. */
async function waitForOtherBrowser(folder: string): Promise<void> {
  const lock = join(folder, BROWSER_LOCK);
  const until = performance.now() + LOCK_WAIT_MS;
  for (;;) {
    const owner = parseLockOwner(attempt(() => readlinkSync(lock)));
    if (!owner) return;
    const isHere = owner.host === hostname();
    const isAlive =
      (isHere && hasFilesOpenIn(folder, owner.pid)) || (await isListening(join(folder, 'SingletonSocket')));
    if (!isAlive && isHere) return;
    if (!isAlive) {
      if (NETWORK_FILE_SYSTEMS.includes(statfsSync(folder).type))
        throw profileInUseError(folder, 'a browser', owner, `Close it there, or delete "${lock}" if it has ended`);
      // Chromium clears a dead lock only under its own host name, and each new container has another.
      return rmSync(lock, { force: true });
    }
    if (performance.now() > until)
      throw profileInUseError(folder, 'a browser', owner, 'Close it, or attach to it with --cdp');
    await sleep(POLL_MS);
  }
}

function profileInUseError(folder: string, by: string, owner: LockOwner | undefined, fix: string): PagewireError {
  const host = owner?.host === hostname() ? '' : ` on ${owner?.host}`;
  const who = owner ? `${by} (process ${owner.pid}${host})` : by;
  return new PagewireError(
    'unavailable',
    `The profile "${folder}" is in use by ${who}. ${fix}, or give this pagewire another --profile.`,
  );
}

/** Parses `<host>-<process id>`, the content of both pagewire's lock and Chromium's. */
export function parseLockOwner(text = ''): LockOwner | undefined {
  const [, host, pid] = /^([ -~]{1,255})-([1-9]\d{0,8})$/.exec(text) ?? [];
  return host ? { host, pid: Number(pid) } : undefined;
}

function create(file: string, text: string): boolean {
  try {
    writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** For a snap, whose socket is in a /tmp of its own. That the process runs is not enough: ids are used again. */
function hasFilesOpenIn(folder: string, pid: number): boolean {
  const [descriptors, inside] = [`/proc/${pid}/fd`, `${realpathSync(folder)}/`];
  const isInside = (name: string): unknown => attempt(() => readlinkSync(join(descriptors, name)))?.startsWith(inside);
  return (attempt(() => readdirSync(descriptors)) ?? []).some(isInside);
}

function isListening(link: string): Promise<boolean> {
  // The link's own path may be too long for a socket's.
  const path = attempt(() => readlinkSync(link));
  return new Promise((resolve) => {
    if (!path) return resolve(false);
    const socket = connect({ path }, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}
