import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.js';
import { createListeners } from '../../core/listeners.js';
import { type HttpServer, listen, PortTakenError } from '../../http/server.js';
import { hostRelay } from './host.js';
import { joinRelay } from './join.js';
import type { RelayTab, TabEvents } from './tab.js';

export interface RelayOptions {
  /** 0 picks a free one. */
  port: number;
  /** Exact origins. */
  origins: readonly string[];
  warn(message: string): void;
  /** This process's server on that port of 127.0.0.1, if it has one. */
  server?: HttpServer;
  /** Told of the server when this process comes to hold the port, so that it can add routes. */
  onHost?(server: HttpServer): void;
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
export async function startRelay({ port: wanted, origins, warn, server, onHost }: RelayOptions): Promise<Relay> {
  const tabs = new Set<RelayTab>();
  const arrivals = createListeners<RelayTab>();
  const events: TabEvents = {
    warn,
    onTab(tab) {
      tabs.add(tab);
      void tab.closed.then(() => tabs.delete(tab));
      arrivals.emit(tab);
    },
  };
  let port = server?.port ?? wanted;
  let isClosed = false;
  let release: () => unknown = () => {};

  async function hostOrJoin(): Promise<void> {
    try {
      const own = await listen({ port });
      const stopHosting = hostRelay(own, origins, events);
      onHost?.(own);
      port = own.port;
      release = () => {
        stopHosting();
        return own.close();
      };
    } catch (error) {
      if (!(error instanceof PortTakenError)) throw error;
      const { lost, leave } = await joinRelay(port, origins, events);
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

  if (server) release = hostRelay(server, origins, events);
  else await patiently();
  if (server) onHost?.(server);
  return {
    port,
    onTab(listener) {
      for (const tab of tabs) listener(tab);
      return arrivals.add(listener);
    },
    async close() {
      isClosed = true;
      await release();
    },
  };
}
