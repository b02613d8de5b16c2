import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CleanUp, runCleanUps } from '../core/clean-ups.js';

export const EXIT = { ok: 0, failed: 1, usage: 2, unavailable: 3 } as const;

/** Enough for answers to pending calls to leave once their pages have gone. */
const LAST_ANSWERS_MS = 20;
const cleanUps: CleanUp[] = [];
let exiting: Promise<never> | undefined;

/** Runs when the process ends, by a signal too. Clean-ups run in the order in which they were added. */
export function beforeExit(cleanUp: CleanUp): void {
  cleanUps.push(cleanUp);
}

export function exit(code: number): Promise<never> {
  exiting ??= (async () => {
    await runCleanUps(cleanUps);
    await sleep(LAST_ANSWERS_MS);
    await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
    process.exit(code);
  })();
  return exiting;
}

export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const code = 128 + constants.signals[signal];
    process.once(signal, () => {
      // A second signal means now.
      process.once(signal, () => process.exit(code));
      void exit(code);
    });
  }
  // Whoever read the output has gone, as with `| head`. The command's verdict stands.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
}

/** For a command that would otherwise go on with nobody to read it. */
export function exitWithReader(code: number): void {
  process.stdout.on('error', () => void exit(code));
}
