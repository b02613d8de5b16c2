import type { CdpSession } from '../../../drivers/cdp/connection.js';

/** The requests that a session has seen begin, and not yet end. */
export class Traffic {
  readonly #open = new Map<string, { frameId?: string; loaderId: string }>();
  #heardAt = performance.now();

  constructor(session: CdpSession) {
    session.events.add(({ method }) => {
      if (method.startsWith('Network.')) this.#heardAt = performance.now();
    });
    // A worker's script has no loader, and its end is told to the worker.
    session.on('Network.requestWillBeSent', ({ requestId, frameId, loaderId }) => {
      if (loaderId) this.#open.set(requestId, { frameId, loaderId });
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.#open.delete(requestId));
    session.on('Network.loadingFailed', ({ requestId }) => this.#open.delete(requestId));
    // Nobody tells of the end of a request whose document has gone, or has moved to another process.
    session.on('Page.frameNavigated', ({ frame }) => {
      for (const [id, { frameId, loaderId }] of this.#open)
        if ((frameId === frame.id || !frame.parentId) && loaderId !== frame.loaderId) this.#open.delete(id);
    });
    session.on('Page.frameDetached', (detached) => {
      for (const [id, { frameId }] of this.#open) if (frameId === detached.frameId) this.#open.delete(id);
    });
  }

  /** Quiet from before `since` does not count: the request of a click that came just then may be still to begin. */
  isIdleFor(ms: number, since: number): boolean {
    return !this.#open.size && performance.now() - Math.max(this.#heardAt, since) >= ms;
  }
}
