import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';

/** A new folder that is removed when the running test ends. */
export function temporaryFolder() {
  const path = mkdtempSync(join(tmpdir(), 'pw-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  return path;
}

/** A folder that goes when the tests of the file or block have ended. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'pagewire-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}
