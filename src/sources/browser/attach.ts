import { once } from 'node:events';
import type { Socket } from 'node:net';
import WebSocket from 'ws';
import { PagewireError } from '../../core/errors.js';
import { CdpConnection } from '../../drivers/cdp/connection.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';

/** Long enough for a person to answer Chrome's question whether to allow the connection. */
const HANDSHAKE_MS = 60_000;
const DISCOVERY_MS = 10_000;
const HEARTBEAT_MS = 15_000;
/** The bytes in one WebSocket fragment. A link of 10 KB/s carries one between two heartbeats. */
const FRAGMENT_SIZE = 131_072;

/** Connects to a running browser. Credentials in the URL are sent as Basic authorization. */
export async function attachBrowser(
  endpoint: URL,
  givenHeaders: Record<string, string> | undefined,
  signal: AbortSignal,
): Promise<CdpConnection> {
  const url = new URL(endpoint);
  const headers = new Headers(givenHeaders);
  if (url.username || url.password) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
    url.username = url.password = '';
  }
  try {
    const socketUrl = url.protocol.startsWith('http') ? await discoverSocketUrl(url, headers, signal) : url;
    const options = {
      headers: Object.fromEntries(headers),
      handshakeTimeout: HANDSHAKE_MS,
      perMessageDeflate: false,
      maxPayload: 0,
    };
    const socket = new WebSocket(socketUrl, options);
    socket.once('upgrade', (response) => startHeartbeat(socket, response.socket));
    await once(socket, 'open', { signal }).catch((cause) => {
      // Ending a handshake is reported as one more error.
      socket.on('error', ignore()).terminate();
      throw cause;
    });
    return connectionOver(socket);
  } catch (error) {
    // The path and query are left out, because services put keys there.
    throw new PagewireError(
      'unavailable',
      `Can't attach to the browser at ${url.protocol}//${url.host}: ${errorMessage((error as Error).cause ?? error)}. Check that it runs with remote debugging on, and the values of --cdp and --cdp-header.`,
    );
  }
}

async function discoverSocketUrl(base: URL, headers: Headers, signal: AbortSignal): Promise<URL> {
  const prefix = base.pathname.replace(/(\/json\/version)?\/?$/, '');
  const url = new URL(`${prefix}/json/version${base.search}`, base);
  // Node 20 may collect an `AbortSignal.timeout` that only `AbortSignal.any` holds, and it then never fires.
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(new Error(`no answer in ${DISCOVERY_MS / 1000} s`)), DISCOVERY_MS).unref();
  const response = await fetch(url, { headers, signal: AbortSignal.any([signal, timeout.signal]) });
  // A Chrome whose debugging was switched on at chrome://inspect serves the socket alone.
  if (!response.ok && response.status !== 404) throw new Error(`it answered HTTP ${response.status}`);
  const reported = new URL(
    response.ok ? (await response.json()).webSocketDebuggerUrl : 'ws://browser/devtools/browser',
  );
  // Behind a proxy a browser reports its own address, and the credentials are meant for the given host alone.
  url.protocol = base.protocol.replace('http', 'ws');
  url.pathname = reported.pathname.startsWith('/devtools/') ? prefix + reported.pathname : reported.pathname;
  url.search = reported.search || base.search;
  return url;
}

/** A remote browser can vanish without closing the socket. Any byte is a sign of life, since a message can take minutes. */
function startHeartbeat(socket: WebSocket, carrier: Socket): void {
  let bytesAtPing = -1;
  const heartbeat = setInterval(() => {
    if (carrier.bytesRead === bytesAtPing) return socket.terminate();
    bytesAtPing = carrier.bytesRead;
    socket.ping();
  }, HEARTBEAT_MS).unref();
  socket.on('close', () => clearInterval(heartbeat));
}

/** Puts pings between a long message's fragments, since the heartbeat's own ping would wait behind all of it. */
function sendWithPings(socket: WebSocket, message: string): void {
  let rest = Buffer.from(message);
  for (; rest.length > FRAGMENT_SIZE; rest = rest.subarray(FRAGMENT_SIZE)) {
    socket.send(rest.subarray(0, FRAGMENT_SIZE), { binary: false, fin: false });
    socket.ping();
  }
  socket.send(rest, { binary: false });
}

function connectionOver(socket: WebSocket): CdpConnection {
  return new CdpConnection({
    send: (message) => sendWithPings(socket, message),
    listen: (onMessage, onClose) =>
      void socket
        .on('message', (data) => onMessage(String(data)))
        .on('close', onClose)
        .on('error', onClose),
    close: () => socket.terminate(),
  });
}
