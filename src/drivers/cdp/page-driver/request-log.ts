import type { Progress } from '../../../core/progress.js';
import type { RequestLogDriver } from '../../../core/request-log.js';
import type { CdpTabHandle } from '../tab-handle.js';

export function createRequestLog(_tab: CdpTabHandle, _progress: Progress): RequestLogDriver | undefined {
  return undefined;
}
