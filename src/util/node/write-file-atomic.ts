import { randomUUID } from 'node:crypto';
import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Replaces a file in one step, or leaves all as it was. write-file-atomic does not: on a disk that is nearly full it
 * takes a short write for a whole one.
 */
export function writeFileAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  const unfinished = join(dirname(file), `.unfinished-${randomUUID()}`);
  const descriptor = openSync(unfinished, 'wx', mode);
  try {
    try {
      if (mode !== undefined) fchmodSync(descriptor, mode);
      writeFileSync(descriptor, content);
      // Some file systems tell only now that they have no room.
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
