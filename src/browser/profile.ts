import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from '../node/is-running.js';

const PREFIX = 'pagewire-profile-';
/** The browser's helper processes may still be writing when it has gone. */
const REMOVAL = { recursive: true, force: true, maxRetries: 10 };

export function createThrowawayProfile(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));
  return { path, remove: () => rmSync(path, REMOVAL) };
}

/** Removes the profiles of pagewire processes that were killed before they could. */
export function removeAbandonedProfiles(): void {
  for (const name of readdirSync(tmpdir())) {
    if (!name.startsWith(PREFIX) || isRunning(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    // Another user's profile is not ours to remove.
    rm(join(tmpdir(), name), REMOVAL).catch(() => {});
  }
}
