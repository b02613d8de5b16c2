import { WebSocket } from 'ws';
import { PagewireError } from '../../core/errors.js';
import { isSameToken, randomToken } from '../../http/guards.js';
import { PortTakenError } from '../../http/server.js';
import { WIRE_VERSION } from '../../protocol/session.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { type RelayUpdate, SECONDARY_PATH } from './secondaries.js';
import { connectRelayTab, RELAY_SOCKET_OPTIONS, type RelayParticipant } from './tab.js';
import { createRelayProof, ensureUserKey, userKeyPath } from './user-key.js';

/** This process's connection to the primary, the other pagewire process that owns the relay's port. */
export interface SecondaryConnection {
  /** Resolves when the connection to the primary ends. */
  lost: Promise<unknown>;
  leave(): void;
}

const RESPONSE_TIMEOUT_MS = 4000;

/** Joins the relay of the pagewire process that owns a port. Resolves once its existing tabs have been received. */
export async function joinAsSecondary(
  port: number,
  { origins, linkPort, ...events }: RelayParticipant,
): Promise<SecondaryConnection> {
  const address = `127.0.0.1:${port}${SECONDARY_PATH}`;
  const headers = {
    authorization: `Bearer ${createRelayProof('guest', port, await authenticatePrimary(address, port))}`,
  };
  const sockets = new Set<WebSocket>();

  function open(query: string[][]): WebSocket {
    const options = { ...RELAY_SOCKET_OPTIONS, headers, handshakeTimeout: RESPONSE_TIMEOUT_MS };
    const socket = new WebSocket(`ws://${address}?${new URLSearchParams(query)}`, options);
    sockets.add(socket);
    // Errors can be ignored, because a `close` event follows each.
    return socket.on('error', ignore()).on('close', () => sockets.delete(socket));
  }

  function connectTab(key: string, origin: string): Promise<unknown> {
    return new Promise((resolve) => {
      const socket = open([['tab', key]]).on('close', resolve);
      socket.on('open', () =>
        connectRelayTab(socket, origin, { ...events, onTab: (tab) => resolve(events.onTab(tab)) }),
      );
    });
  }

  const updates = open([...origins.map((origin) => ['origin', origin]), ['extension', `${linkPort ?? ''}`]]);
  const lost = new Promise((resolve) => updates.on('close', resolve));
  await new Promise((resolve, reject) => {
    void lost.then(() => reject(new PortTakenError(port)));
    updates.on('message', (data) => {
      const { tabs = [], warning, refusal } = JSON.parse(`${data}`) as RelayUpdate;
      if (warning) events.warn(warning);
      if (refusal) events.onExtensionRefused?.(refusal);
      resolve(Promise.all(tabs.map(({ key, origin }) => connectTab(key, origin))));
    });
  });
  return {
    lost,
    leave() {
      for (const socket of sockets) socket.terminate();
    },
  };
}

/** Verifies that a pagewire of this user owns the port, and returns its challenge. Throws otherwise. */
async function authenticatePrimary(address: string, port: number): Promise<string> {
  const refusal = (cause: string): PagewireError =>
    new PagewireError('unavailable', `Port ${port} is taken ${cause}. Choose another with --port.`);
  const ask = async (challenge: string): Promise<Record<string, unknown>> => {
    const options = { signal: AbortSignal.timeout(RESPONSE_TIMEOUT_MS), redirect: 'error' } as const;
    const answer = await fetch(`http://${address}?challenge=${challenge}`, options)
      .then((response) => response.json())
      .catch(ignore());
    if (typeof answer?.proof !== 'string') throw new PortTakenError(port);
    return answer;
  };

  // Ask before creating the key file, so that none is left behind if another program owns the port.
  const { version } = await ask('');
  if (version !== WIRE_VERSION) throw refusal(`by a pagewire of wire version ${Number(version)}, not ${WIRE_VERSION}`);
  try {
    ensureUserKey();
  } catch (cause) {
    throw refusal(`by another pagewire, and sharing it needs ${userKeyPath()} (${errorMessage(cause)})`);
  }
  const ours = randomToken();
  const { proof, challenge } = await ask(ours);
  if (!isSameToken(`${proof}`, createRelayProof('host', port, ours)))
    throw refusal(`by a pagewire that does not have the key in ${userKeyPath()}, such as another user's`);
  return `${challenge}`;
}
