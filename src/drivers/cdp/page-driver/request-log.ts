import type { Progress } from '../../../core/progress.js';
import type { RequestLogDriver } from '../../../core/request-log.js';
import type { CdpTabHandle } from '../tab-handle.js';

/** The `requestLog` part of a tab's driver. It is the tab's own, since it outlasts every call. */
export function createRequestLog(tab: CdpTabHandle, _progress: Progress): RequestLogDriver | undefined {
  return tab.requests;
}
