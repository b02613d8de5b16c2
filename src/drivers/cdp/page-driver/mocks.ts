import type { MocksDriver } from '../../../core/mocks.js';
import type { Progress } from '../../../core/progress.js';
import type { CdpTabHandle } from '../tab-handle.js';

export function createMocks(_tab: CdpTabHandle, _progress: Progress): MocksDriver | undefined {
  return undefined;
}
