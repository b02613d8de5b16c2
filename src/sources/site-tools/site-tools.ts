import { createListeners } from '../../core/listeners.js';
import type { Recipe, SavedTool, SiteTool, SiteToolSource } from '../../core/site-tools.js';
import { CustomTools } from './custom/custom-tools.js';
import { Folder } from './folder.js';

/** Looking works on every kind of disk, where watching does not: in containers, on shares, after a folder is replaced. */
const LOOK_MS = 1000;
/** A large or slow folder is looked at less often, so that it takes no more than this share of the time. */
const LOOKING_SHARE = 0.01;

/** The user's tools for other people's sites: those of a folder, and those that were added over REST. */
export class SiteTools implements SiteToolSource {
  readonly custom = new CustomTools(() => this.#changed());
  readonly save: SiteToolSource['save'];
  readonly #folder: Folder | undefined;
  readonly #changes = createListeners();
  readonly #warn: (message: string) => void;
  #warnedOf = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  readonly onChange = this.#changes.add;

  constructor(root: string | undefined, warn: (message: string) => void) {
    this.#warn = warn;
    const folder = root === undefined ? undefined : new Folder(root, (...file) => this.custom.setFile(...file));
    this.#folder = folder;
    this.save = folder && ((recipe) => this.#save(folder, recipe));
    if (folder) this.#lookIn(LOOK_MS);
  }

  toolsAt(addresses: readonly string[]): SiteTool[] {
    // Those that are not ready yet come as a change.
    void this.prepare(addresses);
    const custom = this.custom.tools().filter(({ matches }) => addresses.some(matches));
    return [...(this.#folder?.savedFor(addresses[0] ?? '') ?? []), ...custom];
  }

  prepare(addresses: readonly string[]): Promise<void> | undefined {
    if (!this.#folder?.hasBeenRead) this.refresh();
    return this.custom.prepare(addresses);
  }

  refresh(): void {
    if (!this.#folder || this.#isClosed) return;
    const began = performance.now();
    const hasBeenRead = this.#folder.hasBeenRead;
    const hasChanged = this.#folder.refresh();
    this.#lookIn(Math.max(LOOK_MS, hasBeenRead && !hasChanged ? (performance.now() - began) / LOOKING_SHARE : 0));
    if (hasChanged) this.#changed();
  }

  faults(): string[] {
    const ofCode = this.custom.faults().map(({ file, text }) => `${file}: ${text}`);
    return [...(this.#folder?.faults() ?? []), ...ofCode];
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.custom.close();
  }

  #save(folder: Folder, recipe: Recipe): SavedTool {
    this.refresh();
    const saved = folder.save(recipe);
    this.refresh();
    return saved;
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), ms).unref();
  }

  #changed(): void {
    const faults = new Set(this.faults());
    for (const fault of faults) if (!this.#warnedOf.has(fault)) this.#warn(`A tool is left out. ${fault}`);
    this.#warnedOf = faults;
    this.#changes.emit();
  }
}
