import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export function temporaryFolder() {
  const path = mkdtempSync(join(tmpdir(), 'pw-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  return path;
}

/** The processes whose command line mentions a folder of the test's own. Linux only. */
export function processesUsing(folder) {
  return readdirSync('/proc').flatMap((entry) => {
    try {
      const command = readFileSync(`/proc/${entry}/cmdline`, 'utf8');
      return command.includes(folder) ? { pid: Number(entry), type: /--type=([\w-]+)/.exec(command)?.[1] } : [];
    } catch {
      return [];
    }
  });
}
