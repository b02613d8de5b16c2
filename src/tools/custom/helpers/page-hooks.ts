import { randomUUID } from 'node:crypto';
import { MAX_SETTLING_MS } from '../../../core/activity.js';
import type { DriverFrame } from '../../../core/driver-frame.js';
import type { ScriptHandle } from '../../../core/raw-cdp-driver.js';
import type { CustomTool, CustomToolHookOptions } from '../../../core/site-tools.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import type { TabLease } from './tab-lease.js';

/** The hooks are installed only for code that names one of these, so other tools leave their page untouched. */
const HOOKED_FUNCTIONS = /\b(getTools|setTimeout|requestAnimationFrame)\b/;

/**
 * Lets the code that a custom tool runs in its tab's top document see the other custom tools in `getTools()`, and
 * tracks the timers that it sets. The page's half is injected/entries/custom-tool-hooks.ts.
 */
export class PageHooks {
  listTools: () => Promise<readonly CustomTool[]> = async () => [];
  readonly #tab: TabLease;
  readonly #sourceUrl = `pagewire-custom-tool-${randomUUID()}`;
  /** The latest document that has the hooks, and the handle of their object there. */
  #installed: { frame: DriverFrame | undefined; handle: Promise<ScriptHandle | undefined> } | undefined;

  constructor(tab: TabLease) {
    this.#tab = tab;
  }

  /** Installs the hooks if this source needs them, and returns it with the marker that they know it by. Calls resolve in order. */
  async prepare(source: string): Promise<string> {
    const frame = this.#tab.driver.frame(this.#tab.id);
    const needsHooks = HOOKED_FUNCTIONS.test(source);
    if (needsHooks && this.#installed?.frame !== frame)
      this.#installed = { frame, handle: this.#install().catch(ignore()) };
    await this.#installed?.handle;
    return needsHooks ? `${source}\n//# sourceURL=${this.#sourceUrl}` : source;
  }

  /** Resolves once the tool's timers have run or its document has gone, and after `ms` at the latest. */
  async timersDone(ms: number): Promise<void> {
    await withTimeout(Math.max(1, Math.min(ms, MAX_SETTLING_MS)), this.#call('timersDone'));
  }

  async remove(): Promise<void> {
    await this.#call('remove');
    (await this.#installed?.handle)?.dispose();
  }

  async #install(): Promise<ScriptHandle | undefined> {
    const tools = (await this.listTools()).map(
      ({ id, tool: { name, title = '', description, inputSchema, annotations } }) =>
        // Kernel registers a custom tool under this name.
        ({ name: `custom.${id}.${name}`, title, description, inputSchema, annotations }),
    );
    const options: CustomToolHookOptions = { sourceUrl: this.#sourceUrl, tools, maxDelayMs: MAX_SETTLING_MS };
    const handle = await this.#tab.raw.evaluateHandle(
      `bundle.install(${JSON.stringify(options)})`,
      'custom-tool-hooks',
    );
    return handle.isException ? undefined : handle;
  }

  async #call(method: 'timersDone' | 'remove'): Promise<void> {
    const handle = await this.#installed?.handle;
    await handle?.call(`function () { return this.${method}(); }`).catch(ignore());
  }
}
