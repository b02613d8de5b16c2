import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.js';
import { type HttpServer, listen, PortTakenError } from '../../http/server.js';
import { createListeners } from '../../util/listeners.js';
import { hostRelay } from './host.js';
import { joinRelay } from './join.js';
import { type SessionKeyCheck, servePlaygroundHandshake } from './playground-auth.js';
import type { Member, RelayTab } from './tab.js';

export interface RelayOptions {
  /** 0 picks a free one. */
  port: number;
  /** Exact origins. */
  origins: readonly string[];
  warn(message: string): void;
  /** This process's server on that port of 127.0.0.1, if it has one. */
  server?: HttpServer;
  /** Told of the server when this process comes to hold the port, so that it can add routes. */
  onHost?(server: HttpServer, isSessionKey: SessionKeyCheck): void;
  /** Is given one server for good: that of the port, or in a guest one of its own. */
  extension?: { listenOn(server: HttpServer): void; noteRefusal(message: string): void };
}

export interface Relay {
  readonly port: number;
  /** Also tells of the tabs that are there already. Returns the function that stops listening. */
  onTab(listener: (tab: RelayTab) => void): () => void;
  close(): Promise<void>;
}

const RETRY_MS = 100;
const SLOW_RETRY_MS = 2000;
/** A holder of the port may be just starting, or just leaving. */
const PATIENCE_MS = 500;

/** Takes tabs on a port. Where a pagewire of the same user holds it, this shares its tabs, and takes over after it. */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { port: wanted, origins, warn, server, onHost, extension } = options;
  const tabs = new Set<RelayTab>();
  const arrivals = createListeners<RelayTab>();
  const member: Member = {
    origins,
    warn,
    onExtensionRefused: (message) => extension?.noteRefusal(message),
    onTab(tab) {
      tabs.add(tab);
      void tab.closed.then(() => tabs.delete(tab));
      arrivals.emit(tab);
    },
  };
  let port = server?.port ?? wanted;
  let isClosed = false;
  let release: () => unknown = () => {};
  let guestServer: HttpServer | undefined;

  function host(own: HttpServer): () => void {
    if (!member.linkPort) awaitExtension(own);
    const isSessionKey = servePlaygroundHandshake(own);
    const stopHosting = hostRelay(own, member, isSessionKey);
    onHost?.(own, isSessionKey);
    return stopHosting;
  }

  function awaitExtension(own: HttpServer): void {
    extension?.listenOn(own);
    member.linkPort = extension && own.port;
  }

  async function hostOrJoin(): Promise<void> {
    try {
      const own = await listen({ port });
      const stopHosting = host(own);
      port = own.port;
      release = () => {
        stopHosting();
        return own.close();
      };
    } catch (error) {
      if (!(error instanceof PortTakenError)) throw error;
      if (extension && !member.linkPort) {
        guestServer = await listen({ port: 0 });
        awaitExtension(guestServer);
      }
      const { lost, leave } = await joinRelay(port, member);
      release = leave;
      void lost.then(takeOver);
    }
    if (isClosed) await release();
  }

  async function patiently(): Promise<void> {
    const until = performance.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await hostOrJoin();
      } catch (error) {
        if (isClosed || performance.now() > until) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  async function takeOver(): Promise<void> {
    for (let isTold = false; !isClosed; isTold = true) {
      try {
        return await patiently();
      } catch (error) {
        if (!isTold && !isClosed) warn(`The relay is lost until its port is free again. ${messageOf(error)}`);
        await sleep(SLOW_RETRY_MS, undefined, { ref: false });
      }
    }
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.all([release(), guestServer?.close()]);
  }

  if (server) release = host(server);
  else await patiently().catch((error) => close().then(() => Promise.reject(error)));
  return {
    port,
    onTab(listener) {
      for (const tab of tabs) listener(tab);
      return arrivals.add(listener);
    },
    close,
  };
}
