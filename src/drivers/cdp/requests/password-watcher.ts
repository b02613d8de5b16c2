import { SecretMask } from '../../../util/secret-mask.js';
import type { CdpFrame } from '../frame.js';
import type { FrameManager } from '../frame-manager.js';
import { functionWithBundle, WORLD_NAME } from '../page-driver/isolated-world.js';

/**
 * Collects what a tab's password fields hold, whoever has put it there. A site may send that under any name, such as
 * `p`. The values only ever go into the mask.
 */
export class PasswordWatcher {
  readonly mask = new SecretMask();
  readonly #frames: FrameManager;
  /** The id of the isolated world's context in each watched document. */
  readonly #contexts = new WeakMap<CdpFrame, Promise<number | undefined>>();

  constructor(frames: FrameManager) {
    this.#frames = frames;
  }

  /** Watches a document for as long as its frame shows it. */
  async watch(frame: CdpFrame): Promise<void> {
    if (this.#contexts.has(frame)) return;
    const world = { frameId: frame.frameId, worldName: WORLD_NAME };
    const creating = frame.target.session.sendMayFail('Page.createIsolatedWorld', world);
    this.#contexts.set(
      frame,
      creating.then((reply) => reply?.executionContextId),
    );
    while (await this.#collect(frame, 'next'));
  }

  /** Takes what a watched document's fields hold now. A script can fill one in and send it without any event. */
  async read(frame: CdpFrame): Promise<void> {
    await this.#collect(frame, 'read');
  }

  /** Resolves to false once the document has gone. */
  async #collect(frame: CdpFrame, method: 'next' | 'read'): Promise<boolean> {
    const executionContextId = await this.#contexts.get(frame);
    if (!executionContextId || this.#frames.get(frame.frameId) !== frame) return false;
    const reply = await frame.target.session.sendMayFail('Runtime.callFunctionOn', {
      executionContextId,
      functionDeclaration: functionWithBundle('password-values', `return bundle.open().${method}();`),
      awaitPromise: true,
      returnByValue: true,
    });
    const values: string[] | undefined = reply?.result.value;
    if (Array.isArray(values)) this.mask.add(values, 'later');
    return Array.isArray(values);
  }
}
