// Finds out which user of this machine is at the other end of a loopback connection.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { release } from 'node:os';
import { promisify } from 'node:util';
import { ignore } from '../util/ignore.js';

const ROOT = 0;
const LSOF_TIMEOUT_MS = 10_000;

/** Whether the other end of the socket runs as this process's user. Windows has no user ids, and always passes. */
export async function isPeerSameUser(socket: Socket): Promise<boolean> {
  const uid = process.getuid?.();
  if (uid === undefined) return true;
  if (process.platform !== 'linux') return isListedByLsof(socket, uid);
  const owners = await socketOwnersInProc(socket);
  // Under WSL the browser is a Windows program, whose socket is either in no table or relayed by root.
  if (!owners.length) return /microsoft/i.test(release());
  return owners.every((owner) => owner === uid || owner === ROOT);
}

async function socketOwnersInProc({ remotePort = 0, localPort = 0 }: Socket): Promise<number[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(ignore())),
  );
  const portOf = (address = ''): number => Number.parseInt(address.split(':')[1] ?? '', 16);
  return tables
    .flatMap((table) => table?.split('\n') ?? [])
    .map((row) => row.trim().split(/\s+/))
    .filter(([, from, to]) => portOf(from) === remotePort && portOf(to) === localPort)
    .map(([, , , , , , , owner]) => Number(owner));
}

/** Whether `lsof` shows the other end of the socket as this user's. For systems without /proc, such as macOS. */
export async function isListedByLsof({ remoteAddress = '', remotePort }: Socket, uid: number): Promise<boolean> {
  const address = remoteAddress.replace(/^::ffff:/, '');
  const query = ['-nP', '-Fn', '-a', `-u${uid}`, `-iTCP:${remotePort}`];
  // An MCP client may start pagewire with a PATH that lacks the system's own programs.
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/usr/bin` };
  const listed = await promisify(execFile)('lsof', query, { env, timeout: LSOF_TIMEOUT_MS }).catch(ignore());
  return Boolean(listed?.stdout.replace(/[[\]]/g, '').includes(`\nn${address}:${remotePort}->`));
}
