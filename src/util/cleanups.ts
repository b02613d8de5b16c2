import { ignore } from './ignore.js';

/** A function that releases something. It may return a promise. */
export type Cleanup = () => unknown;

/** Runs the cleanups in order. One that fails does not keep the rest from running. */
export async function runCleanups(cleanups: readonly Cleanup[]): Promise<void> {
  for (const cleanup of cleanups) await (async () => cleanup())().catch(ignore());
}
