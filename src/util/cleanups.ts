import { ignore } from './ignore.js';

export type Cleanup = () => unknown;

/** Runs them one after another. One that fails does not keep the rest from running. */
export async function runCleanups(cleanups: readonly Cleanup[]): Promise<void> {
  for (const cleanup of cleanups) await (async () => cleanup())().catch(ignore());
}
