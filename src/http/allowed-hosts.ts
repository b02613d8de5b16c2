import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { PagewireError } from '../core/errors.js';

const LOOPBACK = ['127.0.0.1', 'localhost', '::1'];
const EVERY_ADDRESS = ['0.0.0.0', '::'];

/** The hosts and ports by which the server may be reached. A DNS rebinding attack arrives under some other name. */
export class AllowedHosts {
  /** The base URL for a client on this machine, without a trailing slash. */
  readonly url: string;
  readonly isLoopback: boolean;
  readonly #origins = new Set<string>();

  constructor(address: string, port: number, allowed: readonly URL[]) {
    const originAt = (name: string): string => new URL(`http://${isIPv6(name) ? `[${name}]` : name}:${port}`).origin;
    const everywhere = EVERY_ADDRESS.includes(address);
    const addresses = everywhere ? Object.values(networkInterfaces()).flatMap((each) => each ?? []) : [{ address }];
    for (const name of [...LOOPBACK, ...addresses.map((each) => each.address)]) this.#origins.add(originAt(name));
    for (const { host, hostname, port: namedPort } of allowed) {
      this.#origins.add(new URL(`http://${host}`).origin).add(new URL(`https://${host}`).origin);
      if (!namedPort) this.#origins.add(originAt(hostname));
    }
    this.isLoopback = LOOPBACK.includes(address) || /^127(\.\d+){3}$/.test(address);
    this.url = originAt(everywhere ? '127.0.0.1' : address);
  }

  /** Whether a Host header names this server. */
  hasHost(host = ''): boolean {
    const name = host.toLowerCase();
    return (
      this.hasOrigin(`http://${name.replace(/:80$/, '')}`) || this.hasOrigin(`https://${name.replace(/:443$/, '')}`)
    );
  }

  /** Whether an Origin header is that of a page of this server. */
  hasOrigin(origin: string): boolean {
    return this.#origins.has(origin.toLowerCase());
  }
}

/** Parses a value of `--allowed-host`: a name, a name and a port, or a whole URL. */
export function parseAllowedHost(typed: string): URL {
  const text = typed.trim();
  const url = text.includes('://') ? text : `http://${text}`;
  if (URL.canParse(url) && !text.includes('*') && new URL(url).host) return new URL(url);
  const fix = 'Give one name, such as tools.example.com or tools.example.com:8443';
  throw new PagewireError('invalid_input', `--allowed-host "${typed}" is not a host. ${fix}.`);
}
