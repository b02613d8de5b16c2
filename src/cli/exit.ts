import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cleanup, runCleanups } from '../util/cleanups.js';
import { ignore } from '../util/ignore.js';
import { warn } from './terminal.js';

/** After a signal, or once the client has gone: how long the remaining output may take to be read. */
export const MAX_LAST_OUTPUT_MS = 1000;
/** After a signal, or once the client has gone: how long the whole exit may take, with its cleanups. */
export const MAX_EXIT_MS = 10_000;

/** The exit codes of the `pagewire` command. `unavailable` means no browser, or a page that did not open. */
export const EXIT_CODES = { ok: 0, failed: 1, usage: 2, unavailable: 3 } as const;

/** Enough for answers to pending calls to leave once their pages have gone. */
const LAST_ANSWERS_MS = 20;
const cleanups: Cleanup[] = [];
let exiting: Promise<never> | undefined;
const forcedExit = new AbortController();
const whenForced = once(forcedExit.signal, 'abort');

/**
 * Adds a cleanup to run when the process ends, also by a signal. Cleanups run in the order in which they were added.
 */
export function beforeExit(cleanup: Cleanup): void {
  cleanups.push(cleanup);
}

/** Runs the cleanups, waits for the output to be read, however long a pager takes, and ends the process. */
export function exit(code: number): Promise<never> {
  exiting ??= (async () => {
    await runCleanups(cleanups);
    await sleep(LAST_ANSWERS_MS);
    const flushes = [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done)));
    await Promise.race([Promise.all(flushes), whenForced.then(() => sleep(MAX_LAST_OUTPUT_MS))]);
    const unread = process.stdout.writableLength;
    if (unread) warn(`About ${unread} bytes of output were never read, and are dropped.`);
    process.exit(code);
  })();
  return exiting;
}

/** Exits for an outside cause, such as a signal: prints the cause, and waits for nothing past a deadline. */
export function exitWithReason(cause: string, code: number): Promise<never> {
  if (!forcedExit.signal.aborted) {
    forcedExit.abort();
    warn(`Exiting: ${cause}.`);
    setTimeout(() => {
      warn(`Closing took over ${MAX_EXIT_MS / 1000} s, and is broken off.`);
      process.exit(code);
    }, MAX_EXIT_MS);
  }
  return exit(code);
}

/** Makes SIGINT, SIGTERM and SIGHUP run the cleanups before the process ends. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const code = 128 + constants.signals[signal];
    process.once(signal, () => {
      // A second signal means now.
      process.once(signal, () => process.exit(code));
      void exitWithReason(`got ${signal}`, code);
    });
  }
  // Whoever read the output has gone, as with `| head`. The command's verdict stands.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', ignore());
}

/** Exits when stdout's reader has gone, for a command that would otherwise go on with nobody to read it. */
export function exitWhenStdoutCloses(code: number): void {
  process.stdout.on('error', () => void exitWithReason('nothing reads stdout any more', code));
}
