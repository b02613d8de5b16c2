import type { IncomingMessage } from 'node:http';

/**
 * Whether a request comes from this machine and names a loopback host. `--host` and `--allowed-host` open the server to
 * other machines and to tunnels, but the relay accepts only such requests.
 */
export function isLoopbackRequest({ socket, headers }: IncomingMessage): boolean {
  return (
    /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '') &&
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? '')
  );
}
