import { randomUUID } from 'node:crypto';
import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Replaces a file in one step, or leaves it as it was. The package write-file-atomic does not guarantee that: on a
 * nearly full disk it takes a short write for a complete one.
 */
export function writeFileAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  const unfinished = join(dirname(file), `.unfinished-${randomUUID()}`);
  const descriptor = openSync(unfinished, 'wx', mode);
  try {
    try {
      if (mode !== undefined) fchmodSync(descriptor, mode);
      writeFileSync(descriptor, content);
      // Some file systems report a full disk only here.
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(unfinished, file);
  } catch (cause) {
    rmSync(unfinished, { force: true });
    throw cause;
  }
}
