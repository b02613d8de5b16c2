import { ignore } from './ignore.js';

export type CleanUp = () => unknown;

/** Runs them one after another. One that fails does not keep the rest from running. */
export async function runCleanUps(cleanUps: readonly CleanUp[]): Promise<void> {
  for (const cleanUp of cleanUps) await (async () => cleanUp())().catch(ignore());
}
