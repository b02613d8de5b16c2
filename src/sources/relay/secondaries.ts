import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { type WebSocket, WebSocketServer } from 'ws';
import { isSameToken, randomToken } from '../../http/guards.js';
import { isLoopbackRequest } from '../../http/loopback.js';
import { type HttpServer, refuseUpgrade } from '../../http/server.js';
import { serveToolSource } from '../../protocol/serve.js';
import { WIRE_VERSION } from '../../protocol/session.js';
import type { AgentPortList } from './agent-ports.js';
import { RELAY_SOCKET_OPTIONS, type RelayTab } from './tab.js';
import { createRelayProof } from './user-key.js';

/**
 * The path on which a secondary (another pagewire of the same user) joins the primary, which owns the relay's port. A
 * GET returns the primary's proof and a challenge. The secondary then opens one WebSocket for updates (`?origin=...`),
 * and one for each tab (`?tab=...`), on which the primary acts as that tab. With `extension=<port>`, the first socket
 * also adds the secondary to the list of agent ports.
 */
export const SECONDARY_PATH = '/bridge-peer';

/** A message from the primary relay process to a secondary: new tabs, or something to tell the user. */
export interface RelayUpdate {
  tabs?: { key: string; origin: string }[];
  warning?: string;
  /** Why an extension was refused. */
  refusal?: string;
}

/** The other pagewire processes that share this process's relay port. */
export interface Secondaries {
  /** Whether any secondary allows this origin. */
  allowsOrigin(origin: string): boolean;
  share(tab: RelayTab): void;
  broadcast(update: RelayUpdate): void;
  close(): void;
}

/**
 * Lets the same user's other pagewire processes use this relay's tabs. Each gets only the tabs of the origins that it
 * allows.
 */
export function acceptSecondaries(
  server: HttpServer,
  agentPorts: AgentPortList,
  onDisconnect: () => void,
): Secondaries {
  const challenge = randomToken();
  const sockets = new WebSocketServer({ noServer: true, ...RELAY_SOCKET_OPTIONS });
  const secondaries = new Map<WebSocket, string[]>();
  const tabs = new Map<string, RelayTab>();
  const isProgram = (request: IncomingMessage): boolean =>
    isLoopbackRequest(request) && request.headers.origin === undefined;
  const send = (secondary: WebSocket, update: RelayUpdate): void => secondary.send(JSON.stringify(update));

  function sendTabs(secondary: WebSocket, among: Iterable<[string, RelayTab]>): void {
    const all = [...among].map(([key, { origin }]) => ({ key, origin }));
    send(secondary, { tabs: all.filter(({ origin }) => secondaries.get(secondary)?.includes(origin)) });
  }

  server.app.get(SECONDARY_PATH, (context) => {
    if (!isProgram((context.env as HttpBindings).incoming)) return context.json({ message: 'Not for pages.' }, 403);
    const proof = createRelayProof('host', server.port, context.req.query('challenge') ?? '');
    return context.json({ version: WIRE_VERSION, proof, challenge });
  });

  server.onUpgrade(SECONDARY_PATH, (request, stream, head) => {
    const given = request.headers.authorization ?? '';
    if (!isProgram(request) || !isSameToken(given, `Bearer ${createRelayProof('guest', server.port, challenge)}`))
      return refuseUpgrade(stream, 403);
    const { searchParams } = new URL(request.url ?? '', server.url);
    const tab = tabs.get(searchParams.get('tab') ?? '');
    if (searchParams.has('tab') && !tab) return refuseUpgrade(stream, 404);
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => socket.terminate());
      if (tab) return forwardTab(tab, socket);
      secondaries.set(socket, searchParams.getAll('origin'));
      const linkPort = Number(searchParams.get('extension'));
      if (linkPort) socket.on('close', agentPorts.add(linkPort));
      socket.on('close', () => {
        secondaries.delete(socket);
        onDisconnect();
      });
      sendTabs(socket, tabs);
    });
  });

  return {
    allowsOrigin: (origin) => [...secondaries.values()].some((origins) => origins.includes(origin)),
    share(tab) {
      const key = randomToken();
      tabs.set(key, tab);
      void tab.closed.then(() => tabs.delete(key));
      for (const secondary of secondaries.keys()) sendTabs(secondary, [[key, tab]]);
    },
    broadcast(update) {
      for (const secondary of secondaries.keys()) send(secondary, update);
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}

function forwardTab(tab: RelayTab, socket: WebSocket): void {
  const sendPageInfo = (): void => session.send('page', tab.page());
  const { activitySignals, refresh, linkedData } = tab;
  const session = serveToolSource(tab, socket, {
    onEnd: tab.onPage(sendPageInfo),
    activitySignals,
    refresh,
    linkedData,
  });
  sendPageInfo();
  void tab.closed.then(({ dropped }) => (dropped ? socket.terminate() : session.close()));
}
