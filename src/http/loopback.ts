import type { IncomingMessage } from 'node:http';

/** `--host` and `--allowed-host` open a server to other machines and to tunnels, but never its relay. */
export function isLoopbackRequest({ socket, headers }: IncomingMessage): boolean {
  return (
    /^(::1$|(::ffff:)?127\.)/.test(socket.remoteAddress ?? '') &&
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? '')
  );
}
