import type { CdpSession } from '../connection.js';
import type { CdpTarget } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { emulatedIn } from './emulation.js';

/** The id of the brief session that each target's own session has left over from its last use. */
const spareIds = new WeakMap<CdpSession, string>();

/**
 * Runs `use` with a second session of a target, in which it may enable `Runtime`. When any session detaches, the browser
 * tells the page that it is online again. So while the tab emulates a network, the session is kept for the next use.
 */
export async function withBriefSession<Result>(
  tab: CdpTabHandle,
  target: CdpTarget,
  use: (session: CdpSession) => Promise<Result>,
): Promise<Result> {
  const { root } = tab.connection;
  const spareId = spareIds.get(target.session);
  spareIds.delete(target.session);
  const sessionId =
    spareId ?? (await root.send('Target.attachToTarget', { targetId: target.frameId, flatten: true })).sessionId;
  const session = tab.connection.createSession(sessionId, root);
  try {
    return await use(session);
  } finally {
    if (emulatedIn(tab).network && !session.hasEnded && !spareIds.has(target.session)) {
      spareIds.set(target.session, sessionId);
      void session.sendMayFail('Runtime.disable');
    } else void root.sendMayFail('Target.detachFromTarget', { sessionId });
  }
}
