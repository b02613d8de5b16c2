import type { Protocol } from 'devtools-protocol';
import type { PopUp, TabParts } from './tab-parts.js';

/** Gives the note for a request that may not be sent. */
export type Objection = (request: Protocol.Network.Request) => string | undefined | Promise<string | undefined>;

/** Stops a tab, and the tabs that it opens, before they ask for a document that they may not have. */
export class Fence {
  /** Why navigations were stopped, until somebody takes these. */
  readonly refusals: string[] = [];
  readonly raised: Promise<unknown>;
  readonly #objection: Objection;
  readonly #cleanUps: (() => unknown)[];

  constructor(tab: TabParts, objection: Objection) {
    this.#objection = objection;
    this.#cleanUps = [tab.onPopUp((popUp) => void this.#surround(popUp))];
    this.raised = this.#surround(tab);
  }

  lower(): void {
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #surround({ id, session, close }: Omit<PopUp, 'close'> & Partial<PopUp>): Promise<unknown> {
    const stopListening = session.on('Fetch.requestPaused', async ({ requestId, frameId, request }) => {
      const refusal = frameId === id ? await this.#objection(request) : undefined;
      if (!refusal) return void session.tell('Fetch.continueRequest', { requestId });
      this.refusals.push(refusal);
      // Any other reason would show an error page.
      await session.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      await close?.();
    });
    this.#cleanUps.push(() => session.tell('Fetch.disable').then(stopListening));
    return session.tell('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  }
}
