import { randomUUID } from 'node:crypto';
import { MAX_SETTLING_MS } from '../../../core/activity.js';
import type { CustomTool } from '../../../core/site-tools.js';
import type { CdpFrame } from '../../../drivers/cdp/frame.js';
import { functionWithBundle } from '../../../drivers/cdp/page-driver/isolated-world.js';
import type { CdpTabHandle } from '../../../drivers/cdp/tab-handle.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';

/** Code that names none of these leaves its page untouched. */
const HOOKED_FUNCTIONS = /\b(getTools|setTimeout|requestAnimationFrame)\b/;

/**
 * Lets the code that a custom tool runs in its tab's top document see the other custom tools in `getTools()`, and
 * tracks the timers that it sets. The page's half is page/entries/custom-tool-hooks.ts.
 */
export class PageHooks {
  listTools: () => Promise<readonly CustomTool[]> = async () => [];
  readonly #tab: CdpTabHandle;
  readonly #sourceUrl = `pagewire-custom-tool-${randomUUID()}`;
  /** The latest document that has the hooks, and the handle of their object there. */
  #installed: { frame: CdpFrame | undefined; objectId: Promise<string | undefined> } | undefined;

  constructor(tab: CdpTabHandle) {
    this.#tab = tab;
  }

  /** Gives the source to run in place of this one, once the hooks that it needs are there. Calls resolve in order. */
  async prepare(source: string): Promise<string> {
    const frame = this.#tab.frames.get(this.#tab.id);
    const needsHooks = HOOKED_FUNCTIONS.test(source);
    if (needsHooks && this.#installed?.frame !== frame)
      this.#installed = { frame, objectId: this.#install().catch(ignore()) };
    await this.#installed?.objectId;
    return needsHooks ? `${source}\n//# sourceURL=${this.#sourceUrl}` : source;
  }

  /** Resolves once the tool's timers have run or its document has gone, and after `ms` at the latest. */
  async timersDone(ms: number): Promise<void> {
    await withTimeout(Math.max(1, Math.min(ms, MAX_SETTLING_MS)), this.#call('timersDone'));
  }

  async remove(): Promise<void> {
    const objectId = await this.#call('remove');
    if (objectId) await this.#tab.session.sendMayFail('Runtime.releaseObject', { objectId });
  }

  async #install(): Promise<string | undefined> {
    const tools = (await this.listTools()).map(
      ({ id, tool: { name, title = '', description, inputSchema, annotations } }) =>
        // Kernel registers a custom tool under this name.
        ({ name: `custom.${id}.${name}`, title, description, inputSchema, annotations }),
    );
    const options = JSON.stringify({ sourceUrl: this.#sourceUrl, tools, longestDelayMs: MAX_SETTLING_MS });
    const expression = `(${functionWithBundle('custom-tool-hooks', `return bundle.install(${options});`)})()`;
    const { result, exceptionDetails } = await this.#tab.session.send('Runtime.evaluate', { expression });
    return exceptionDetails ? undefined : result.objectId;
  }

  /** Gives the handle that it has used. */
  async #call(method: 'timersDone' | 'remove'): Promise<string | undefined> {
    const objectId = await this.#installed?.objectId;
    const functionDeclaration = `function () { return this.${method}(); }`;
    if (objectId)
      await this.#tab.session.sendMayFail('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration,
        awaitPromise: true,
      });
    return objectId;
  }
}
