import { lstatSync, mkdtempSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isRunning } from '../node/is-running.js';

const PREFIX = 'pagewire-profile-';
/** The browser's helper processes may still be writing when it has gone. */
const REMOVAL = { recursive: true, force: true, maxRetries: 10 };

export function createThrowawayProfile(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));
  return { path, remove: () => removeProfile(path) };
}

/** Removes the profiles of pagewire processes that were killed before they could. */
export function removeAbandonedProfiles(): void {
  for (const name of readdirSync(tmpdir())) {
    if (!name.startsWith(PREFIX) || isRunning(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    const path = join(tmpdir(), name);
    if (lstatSync(path, { throwIfNoEntry: false })?.uid === (process.getuid?.() ?? 0)) removeProfile(path);
  }
}

function removeProfile(path: string): void {
  const steps = [
    // A browser that was killed also leaves a folder with its socket, beside the profile.
    () => {
      const folder = dirname(readlinkSync(join(path, 'SingletonSocket')));
      if (dirname(folder) === tmpdir()) rmSync(folder, REMOVAL);
    },
    () => rmSync(path, REMOVAL),
  ];
  for (const step of steps) {
    try {
      step();
    } catch {
      // It is gone already, or the next run will try again.
    }
  }
}
