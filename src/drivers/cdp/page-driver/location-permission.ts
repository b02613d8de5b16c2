import { allIgnoringErrors, ignore } from '../../../util/ignore.js';
import { webOriginOf } from '../../../util/origin.js';
import type { CdpConnection } from '../connection.js';
import type { CdpTabHandle } from '../tab-handle.js';

/** The permissions of each browser that are granted, since two tabs may need that of one origin. */
const granted = new WeakMap<CdpConnection, Set<LocationPermission>>();

/** The permission to read the position, for the origins that one tab's top frame visits while it emulates one. */
export class LocationPermission {
  readonly #tab: Pick<CdpTabHandle, 'id' | 'session' | 'connection' | 'frames' | 'network'>;
  readonly #origins = new Set<string>();
  #browserContextId: string | undefined;
  #stopListening: (() => void) | undefined;

  constructor({ id, session, connection, frames, network }: CdpTabHandle) {
    this.#tab = { id, session, connection, frames, network };
    session.onEnd(() => void this.revoke());
  }

  /** Grants it to the present document and to each later one that `isAllowed` accepts. */
  async grant(isAllowed: (url: string) => boolean): Promise<void> {
    const { id, session, connection, frames, network } = this.#tab;
    const grantTo = async (url: string): Promise<void> => {
      const origin = webOriginOf(url);
      if (!origin || !isAllowed(url) || this.#origins.has(origin)) return;
      this.#origins.add(origin);
      await this.#set(origin, 'granted');
    };
    this.#browserContextId = (
      await connection.root.send('Target.getTargetInfo', { targetId: id })
    ).targetInfo.browserContextId;
    if (session.hasEnded) return;
    granted.set(connection, (granted.get(connection) ?? new Set()).add(this));
    this.#stopListening?.();
    // The request comes early enough for a script that asks as the page loads. The back/forward cache sends none.
    const stops = [
      network.listen({
        onRequest: ({ kind, frameId, url }) => kind === 'document' && frameId === id && grantTo(url).catch(ignore()),
      }),
      session.on('Page.frameNavigated', ({ frame }) => frame.id === id && grantTo(frame.url).catch(ignore())),
    ];
    this.#stopListening = () => {
      for (const stop of stops) stop();
    };
    await grantTo(frames.get(id)?.facts.url ?? '');
  }

  /** Has the browser ask again for the origins that no other tab needs. It never fails. */
  revoke(): Promise<void> {
    this.#stopListening?.();
    const others = granted.get(this.#tab.connection) ?? new Set();
    others.delete(this);
    const isNeeded = (origin: string): boolean =>
      [...others].some((other) => other.#browserContextId === this.#browserContextId && other.#origins.has(origin));
    const unneeded = [...this.#origins].filter((origin) => !isNeeded(origin));
    this.#origins.clear();
    return allIgnoringErrors(unneeded.map((origin) => this.#set(origin, 'prompt')));
  }

  #set(origin: string, setting: 'granted' | 'prompt'): Promise<unknown> {
    return this.#tab.connection.root.send('Browser.setPermission', {
      permission: { name: 'geolocation' },
      setting,
      origin,
      browserContextId: this.#browserContextId,
    });
  }
}
