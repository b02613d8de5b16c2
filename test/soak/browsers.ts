// The two browsers of the soak, each behind a `pagewire mcp` of its own: with --extension, a server launches none.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ELICITING_CLIENT } from '../support/elicitation.js';
import { installExtension } from '../support/extension.js';
import { HEAP_PROBE, memoryOf } from '../support/heap.js';
import { connectMcp } from '../support/pagewire.js';
import { processesUsing, pssOf } from '../support/processes.js';

/** Its client speaks the newest revision, in which a question ends the request. */
export async function startLaunched(flags) {
  const folder = mkdtempSync(join(tmpdir(), 'pw-'));
  const clientOptions = { ...ELICITING_CLIENT, versionNegotiation: { mode: 'auto' } };
  const mcp = await connectMcp(flags, { env: { ...HEAP_PROBE, TMPDIR: folder }, clientOptions });
  const kill = (victim) => {
    for (const { pid, type } of processesUsing(folder)) if (type === victim) process.kill(pid, 'SIGKILL');
  };
  return {
    mcp,
    faults: { 'renderers killed': () => kill('renderer'), 'browser killed': () => kill(undefined) },
    memory: () => memoryOfBoth(mcp, folder),
    async close() {
      await mcp.close();
      const left = await leftOver(() => [...processesUsing(folder), ...readdirSync(folder)]);
      rmSync(folder, { recursive: true, force: true });
      return left;
    },
  };
}

/** Its client speaks an older revision, in which the server sends the question. */
export async function startWithExtension(flags, origins) {
  const user = await installExtension({ origins, flags: ['--page-access'] });
  const mcp = await user.connect(flags, { env: { ...HEAP_PROBE, ...user.env }, clientOptions: ELICITING_CLIENT });
  return {
    mcp,
    faults: { 'worker stopped': user.stopWorker },
    memory: () => memoryOfBoth(mcp, user.env.HOME),
    async close() {
      await user.close();
      return leftOver(() => processesUsing(user.env.HOME));
    },
  };
}

async function memoryOfBoth(mcp, folder) {
  const processes = processesUsing(folder);
  const renderers = processes.filter(({ type }) => type === 'renderer');
  return { ...(await memoryOf(mcp)), browserMb: pssOf(processes), renderersMb: pssOf(renderers) };
}

async function leftOver(look) {
  for (let looks = 0; looks < 100 && look().length; looks++) await sleep(100);
  return look();
}
