import type { CdpSession } from '../../connection.js';

/**
 * Calls `listener` once the site of a session's root document has a service worker for it. If it has one already, that
 * is before this resolves. A document that loaded past its service worker has no controller, so the registration decides.
 */
export async function onServiceWorker(session: CdpSession, listener: () => void): Promise<void> {
  const has = async (member: string): Promise<boolean> => {
    const expression = `navigator.serviceWorker.${member}.then((each) => !!each, () => false)`;
    const reply = await session.sendMayFail('Runtime.evaluate', { expression, awaitPromise: true, silent: true });
    return reply?.result.value === true;
  };
  if (await has('getRegistration()')) listener();
  else void has('ready').then((isReady) => isReady && listener());
}
