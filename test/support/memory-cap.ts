import { readFileSync } from 'node:fs';

/** A pagewire with this environment dies once its heap needs more than `mb`. */
export const heapCap = (mb) => ({ NODE_OPTIONS: `--max-old-space-size=${mb}` });

/** The peak resident size of a process in MB, which includes its buffers. It is 0 except on Linux. */
export function peakMbOf(pid) {
  if (process.platform !== 'linux') return 0;
  return /^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}
