import type { CdpSession } from '../drivers/cdp/connection.js';
import type { FilteredCdpEvents } from '../protocol/cdp-events.js';
import { ignore } from '../util/ignore.js';

export type Paused = FilteredCdpEvents['Fetch.requestPaused'];
/** `follow` lets a request pass, and has its answer come by too. */
export type Keeper = (paused: Paused) => Promise<'stop' | 'follow' | undefined>;

const gates = new WeakMap<CdpSession, Gate>();

/**
 * Holds each request for a document until its keepers have seen it. It is the browser's, and not a tab's, whose session
 * sees neither the frames of other processes nor new tabs. It is there only while somebody keeps it.
 */
export class Gate {
  readonly #root: CdpSession;
  readonly #keepers = new Set<Keeper>();
  #held = 0;
  #enabled: Promise<unknown> | undefined;

  static of(root: CdpSession): Gate {
    const gate = gates.get(root) ?? new Gate(root);
    gates.set(root, gate);
    return gate;
  }

  private constructor(root: CdpSession) {
    this.#root = root;
    root.on('Fetch.requestPaused', (paused) => void this.#hold(paused));
  }

  add(keeper: Keeper): Promise<unknown> {
    this.#keepers.add(keeper);
    this.#enabled ??= this.#root.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
    return this.#enabled;
  }

  remove(keeper: Keeper): void {
    this.#keepers.delete(keeper);
    this.#disableIfIdle();
  }

  async #hold(paused: Paused): Promise<void> {
    const { requestId } = paused;
    this.#held++;
    const verdicts = await Promise.all([...this.#keepers].map((keeper) => keeper(paused).catch(ignore('stop'))));
    const interceptResponse = verdicts.includes('follow') || undefined;
    // Any other reason would show an error page.
    await (verdicts.includes('stop')
      ? this.#root.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
      : this.#root.sendMayFail('Fetch.continueRequest', { requestId, interceptResponse }));
    this.#held--;
    this.#disableIfIdle();
  }

  /** Disabling lets every held request go, so it waits for their verdicts. */
  #disableIfIdle(): void {
    if (this.#keepers.size || this.#held || !this.#enabled) return;
    this.#enabled = undefined;
    void this.#root.sendMayFail('Fetch.disable');
  }
}
