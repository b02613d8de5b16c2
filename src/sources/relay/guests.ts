import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { type WebSocket, WebSocketServer } from 'ws';
import { isSameToken, randomToken } from '../../http/access.js';
import { isLocal } from '../../http/local.js';
import { type HttpServer, refuseUpgrade } from '../../http/server.js';
import { serve } from '../../protocol/serve.js';
import { WIRE_VERSION } from '../../protocol/session.js';
import type { Roster } from './roster.js';
import { type RelayTab, SOCKET_OPTIONS } from './tab.js';
import { prove } from './user-key.js';

/**
 * A guest asks here for proof and a challenge. It then opens one socket for news (`?origin=...`), and one for each
 * tab that it hears of (`?tab=...`), on which the host speaks as the tab itself would. With `extension=<port>`, the
 * first also puts the guest on the roster.
 */
export const GUEST_PATH = '/bridge-peer';

export interface News {
  tabs?: { key: string; origin: string }[];
  warning?: string;
  /** Why an extension was turned away. */
  refusal?: string;
}

export interface Guests {
  /** Whether any guest has named this origin. */
  allow(origin: string): boolean;
  share(tab: RelayTab): void;
  tellAll(news: News): void;
  close(): void;
}

/** Lets the same user's other pagewires use the tabs, each those of the origins that it named itself. */
export function admitGuests(server: HttpServer, roster: Roster, onLeave: () => void): Guests {
  const challenge = randomToken();
  const sockets = new WebSocketServer({ noServer: true, ...SOCKET_OPTIONS });
  const guests = new Map<WebSocket, string[]>();
  const tabs = new Map<string, RelayTab>();
  const isProgram = (request: IncomingMessage): boolean => isLocal(request) && request.headers.origin === undefined;
  const tell = (guest: WebSocket, news: News): void => guest.send(JSON.stringify(news));

  function tellOfTabs(guest: WebSocket, among: Iterable<[string, RelayTab]>): void {
    const all = [...among].map(([key, { origin }]) => ({ key, origin }));
    tell(guest, { tabs: all.filter(({ origin }) => guests.get(guest)?.includes(origin)) });
  }

  server.app.get(GUEST_PATH, (context) => {
    if (!isProgram((context.env as HttpBindings).incoming)) return context.json({ message: 'Not for pages.' }, 403);
    const proof = prove('host', server.port, context.req.query('challenge') ?? '');
    return context.json({ version: WIRE_VERSION, proof, challenge });
  });

  server.onUpgrade(GUEST_PATH, (request, stream, head) => {
    const given = request.headers.authorization ?? '';
    if (!isProgram(request) || !isSameToken(given, `Bearer ${prove('guest', server.port, challenge)}`))
      return refuseUpgrade(stream, 403);
    const { searchParams } = new URL(request.url ?? '', server.url);
    const tab = tabs.get(searchParams.get('tab') ?? '');
    if (searchParams.has('tab') && !tab) return refuseUpgrade(stream, 404);
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => socket.terminate());
      if (tab) return passOn(tab, socket);
      guests.set(socket, searchParams.getAll('origin'));
      const linkPort = Number(searchParams.get('extension'));
      if (linkPort) socket.on('close', roster.add(linkPort));
      socket.on('close', () => {
        guests.delete(socket);
        onLeave();
      });
      tellOfTabs(socket, tabs);
    });
  });

  return {
    allow: (origin) => [...guests.values()].some((origins) => origins.includes(origin)),
    share(tab) {
      const key = randomToken();
      tabs.set(key, tab);
      void tab.closed.then(() => tabs.delete(key));
      for (const guest of guests.keys()) tellOfTabs(guest, [[key, tab]]);
    },
    tellAll(news) {
      for (const guest of guests.keys()) tell(guest, news);
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}

function passOn(tab: RelayTab, socket: WebSocket): void {
  const describe = (): void => session.send('page', tab.page());
  const { signs, refresh, linkedData } = tab;
  const session = serve(tab, socket, { onEnd: tab.onPage(describe), signs, refresh, linkedData });
  describe();
  void tab.closed.then(({ dropped }) => (dropped ? socket.terminate() : session.close()));
}
