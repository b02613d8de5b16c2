import type { EmulationDriver } from '../../../core/emulation.js';
import type { Progress } from '../../../core/progress.js';
import type { CdpTabHandle } from '../tab-handle.js';

export function createEmulation(_tab: CdpTabHandle, _progress: Progress): EmulationDriver | undefined {
  return undefined;
}
