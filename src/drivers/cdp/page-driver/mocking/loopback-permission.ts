import { isLoopbackOrigin, webOriginOf } from '../../../../util/origin.js';
import type { CdpTabHandle } from '../../tab-handle.js';

/**
 * A mocked document comes from no IP address, so the browser counts it as public, and refuses its requests to other
 * origins on this machine. The permission gives a loopback origin only what its real documents have anyway, so it is
 * left in place, and ends with the connection to the browser.
 */
export async function allowLoopbackRequests(
  { id, connection: { root }, browser }: Pick<CdpTabHandle, 'id' | 'connection' | 'browser'>,
  documentUrl: string,
): Promise<void> {
  const origin = webOriginOf(documentUrl);
  if (!browser || !isLoopbackOrigin(origin)) return;
  const target = await root.sendMayFail('Target.getTargetInfo', { targetId: id });
  if (!target) return;
  await root.sendMayFail('Browser.setPermission', {
    permission: { name: 'loopback-network' },
    setting: 'granted',
    origin,
    browserContextId: target.targetInfo.browserContextId,
  });
}
