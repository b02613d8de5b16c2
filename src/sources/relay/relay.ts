import { setTimeout as sleep } from 'node:timers/promises';
import { type HttpServer, PortTakenError, startHttpServer } from '../../http/server.js';
import { errorMessage } from '../../util/error-message.js';
import { createListeners } from '../../util/listeners.js';
import { type SessionKeyCheck, servePlaygroundHandshake } from './playground-auth.js';
import { startPrimaryRelay } from './primary.js';
import { joinAsSecondary } from './secondary.js';
import type { RelayParticipant, RelayTab } from './tab.js';

/** The options of `startRelay`. */
export interface RelayOptions {
  /** 0 picks a free port. */
  port: number;
  /** The exact origins whose tabs may connect. */
  origins: readonly string[];
  warn(message: string): void;
  /** This process's server on that port of 127.0.0.1, if it has one. */
  server?: HttpServer;
  /** Called when this process becomes the owner of the port, so that the caller can add routes to the server. */
  onPrimary?(server: HttpServer, isSessionKey: SessionKeyCheck): void;
  /** `listenOn` is called once: with the relay port's server, or in a secondary with a server on a port of its own. */
  extension?: { listenOn(server: HttpServer): void; noteRefusal(message: string): void };
}

/** A running relay: the local WebSocket endpoint through which tabs in the user's own browser offer their tools. */
export interface Relay {
  readonly port: number;
  /** Calls the listener for each tab that is connected now or later. Returns the function that stops listening. */
  onTab(listener: (tab: RelayTab) => void): () => void;
  close(): Promise<void>;
}

const RETRY_MS = 100;
const SLOW_RETRY_MS = 2000;
/** How long to retry a port that is taken. Its owner may be just starting or just exiting. */
const RETRY_PERIOD_MS = 500;

/**
 * Starts accepting tabs on a port. If another pagewire of the same user owns the port, this process shares that one's
 * tabs as a secondary, and takes over the port when it exits.
 */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { port: wanted, origins, warn, server, onPrimary, extension } = options;
  const tabs = new Set<RelayTab>();
  const arrivals = createListeners<RelayTab>();
  const participant: RelayParticipant = {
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
  let secondaryServer: HttpServer | undefined;

  function becomePrimary(own: HttpServer): () => void {
    if (!participant.linkPort) awaitExtension(own);
    const isSessionKey = servePlaygroundHandshake(own);
    const stopHosting = startPrimaryRelay(own, participant, isSessionKey);
    onPrimary?.(own, isSessionKey);
    return stopHosting;
  }

  function awaitExtension(own: HttpServer): void {
    extension?.listenOn(own);
    participant.linkPort = extension && own.port;
  }

  async function listenOrJoin(): Promise<void> {
    try {
      const own = await startHttpServer({ port });
      const stopHosting = becomePrimary(own);
      port = own.port;
      release = () => {
        stopHosting();
        return own.close();
      };
    } catch (error) {
      if (!(error instanceof PortTakenError)) throw error;
      if (extension && !participant.linkPort) {
        secondaryServer = await startHttpServer({ port: 0 });
        awaitExtension(secondaryServer);
      }
      const { lost, leave } = await joinAsSecondary(port, participant);
      release = leave;
      void lost.then(takeOver);
    }
    if (isClosed) await release();
  }

  async function connectWithRetries(): Promise<void> {
    const until = performance.now() + RETRY_PERIOD_MS;
    for (;;) {
      try {
        return await listenOrJoin();
      } catch (error) {
        if (isClosed || performance.now() > until) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  async function takeOver(): Promise<void> {
    for (let hasWarned = false; !isClosed; hasWarned = true) {
      try {
        return await connectWithRetries();
      } catch (error) {
        if (!hasWarned && !isClosed) warn(`The relay is lost until its port is free again. ${errorMessage(error)}`);
        await sleep(SLOW_RETRY_MS, undefined, { ref: false });
      }
    }
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.all([release(), secondaryServer?.close()]);
  }

  if (server) release = becomePrimary(server);
  else await connectWithRetries().catch((error) => close().then(() => Promise.reject(error)));
  return {
    port,
    onTab(listener) {
      for (const tab of tabs) listener(tab);
      return arrivals.add(listener);
    },
    close,
  };
}
