// Which client a REST request is from.
import type { Context } from 'hono';
import { ClientSession } from '../../hub/clients/client-session.js';
import { CLIENT_HEADER, findNamedSession } from '../../hub/clients/remote-sessions.js';
import type { Hub } from '../../hub/hub.js';

/**
 * A client that names itself in the header has a lasting session. Any other request gets one of its own, which tracks
 * changes only if the answer has room for notes.
 */
export function restSessionOf(hub: Hub, context: Context, { hasRoomForNotes = true } = {}): ClientSession {
  const name = context.req.header(CLIENT_HEADER);
  if (name) return findNamedSession(hub, `REST ${name}`, 'identified');
  // Requests of one user agent share a call history, since Kernel's SDKs repeat a request that has timed out.
  const { history } = findNamedSession(hub, restCallerName(context), 'anonymous');
  return new ClientSession(hub, { kind: 'transient', history, tracksChanges: hasRoomForNotes });
}

/** How the call log names the sender of a request: `REST`, and the first word of its user agent. */
export function restCallerName(context: Context): string {
  const client = context.req.header('user-agent')?.split(' ', 1)[0];
  return client ? `REST ${client}` : 'REST';
}
