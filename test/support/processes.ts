import { readdirSync, readFileSync } from 'node:fs';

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
