// The sessions of clients that reach pagewire over MCP or REST.
import { MAX_NAME_LENGTH } from '../../core/tool.js';
import { evictOldest } from '../../util/evict-oldest.js';
import type { Hub } from '../hub.js';
import { CallHistory } from './call-history.js';
import { type ClientKind, ClientSession } from './client-session.js';
import { OwnTabs } from './own-tabs.js';

/** The sessions that are kept for clients which are known by a name alone. The least recently used is dropped. */
export const MAX_NAMED_CLIENTS = 1000;

/** With this HTTP header a client gives itself a name, by which it is told apart from others. */
export const CLIENT_HEADER = 'pagewire-client';

const namedSessions = new WeakMap<Hub, Map<string, ClientSession>>();

/** A session for a client that has tabs of its own, and that may time out on a call and send it again. */
export function createRemoteSession(hub: Hub, kind: ClientKind, history = new CallHistory()): ClientSession {
  return new ClientSession(hub, { kind, history, ownTabs: new OwnTabs(hub.registry) });
}

/** The session of a client that has no lasting connection, and is recognized by a name. Its first request creates it. */
export function findNamedSession(hub: Hub, name: string, kind: ClientKind): ClientSession {
  const sessions = namedSessions.get(hub) ?? new Map<string, ClientSession>();
  const key = `${kind} ${name.slice(0, MAX_NAME_LENGTH)}`;
  const session = sessions.get(key) ?? createRemoteSession(hub, kind);
  sessions.delete(key);
  evictOldest(sessions.set(key, session), MAX_NAMED_CLIENTS);
  namedSessions.set(hub, sessions);
  return session;
}
