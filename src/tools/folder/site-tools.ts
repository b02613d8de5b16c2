import type { Recipe, SavedTool, SiteTool, SiteToolSource } from '../../core/site-tools.js';
import { createListeners } from '../../util/listeners.js';
import { CustomTools } from '../custom/custom-tools.js';
import type { UrlPatternCache } from '../custom/pattern-cache.js';
import { SavedTools } from '../saved/saved-tools.js';
import { SiteToolFolder } from './folder.js';
import { guessToolNames } from './guess-names.js';

/** The folder is polled, because watching fails in containers, on network shares, and after a folder is replaced. */
const POLL_MS = 1000;
/** A large or slow folder is polled less often, so that polling takes no more than this share of the time. */
const MAX_POLLING_SHARE = 0.01;

/** The user's tools for other people's sites: those of a folder, and those that were added over REST. */
export class SiteTools implements SiteToolSource {
  readonly custom: CustomTools;
  readonly save: SiteToolSource['save'];
  readonly #saved = new SavedTools();
  readonly #folder: SiteToolFolder | undefined;
  readonly #changes = createListeners();
  readonly #warn: (message: string) => void;
  #warnedOf = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  readonly onChange = this.#changes.add;

  constructor(root: string | undefined, warn: (message: string) => void, cache?: UrlPatternCache) {
    this.custom = new CustomTools(() => this.#changed(), cache);
    this.#warn = warn;
    const folder = root === undefined ? undefined : new SiteToolFolder(root, this.#saved, this.custom);
    this.#folder = folder;
    this.save = folder && ((recipe) => this.#save(folder, recipe));
    if (folder) this.#schedulePoll(POLL_MS);
  }

  toolsAt(addresses: readonly string[]): SiteTool[] {
    // Tools that are not ready yet are announced later, as a change.
    void this.prepare(addresses);
    const custom = this.custom.tools().filter(({ matches }) => addresses.some(matches));
    return [...this.#saved.toolsFor(addresses[0] ?? ''), ...custom];
  }

  /** Emits no change while it runs: a list may be being built, and no client has seen these tools yet. */
  prepare(addresses: readonly string[]): Promise<void> | undefined {
    const isFirst = this.#folder && !this.#folder.hasBeenRead && this.#poll(this.#folder);
    if (this.#saved.prepare(addresses[0] ?? '') || isFirst) this.#warnOfFaults();
    return this.custom.prepare(addresses);
  }

  refresh(): void {
    if (this.#folder && this.#poll(this.#folder)) this.#changed();
  }

  faults(): string[] {
    const ofCode = this.#brokenCustomFiles().map(({ fault }) => fault);
    return [...(this.#folder?.faults ?? []), ...this.#saved.faults(), ...ofCode];
  }

  faultsOf(name: string): string[] {
    const unread = this.#folder?.unreadableFiles() ?? [];
    // A listed name may have a prefix, as in saved_order_tea.
    const isMeant = (claimed: string): boolean => name === claimed || name.endsWith(`_${claimed}`);
    const broken = [...unread, ...this.#saved.brokenFiles(), ...this.#brokenCustomFiles()];
    return broken.filter(({ file }) => guessToolNames(file).some(isMeant)).map(({ fault }) => fault);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.custom.close();
  }

  #brokenCustomFiles(): { file: string; fault: string }[] {
    return this.custom.faults().map(({ file, text }) => ({ file, fault: `${file}: ${text}` }));
  }

  #save(folder: SiteToolFolder, recipe: Recipe): SavedTool {
    this.refresh();
    this.#saved.prepare(recipe.url);
    const saved = folder.save(recipe);
    this.refresh();
    return saved;
  }

  /** Says whether anything has changed on disk. */
  #poll(folder: SiteToolFolder): boolean {
    if (this.#isClosed) return false;
    const began = performance.now();
    const hasChanged = folder.refresh();
    this.#schedulePoll(Math.max(POLL_MS, hasChanged ? 0 : (performance.now() - began) / MAX_POLLING_SHARE));
    if (hasChanged) this.#saved.checkMore({ onlyIfFew: true });
    return hasChanged;
  }

  #schedulePoll(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#saved.checkMore()) this.#changed();
      this.refresh();
    }, ms).unref();
  }

  #changed(): void {
    this.#warnOfFaults();
    this.#changes.emit();
  }

  #warnOfFaults(): void {
    const faults = new Set(this.faults());
    for (const fault of faults) if (!this.#warnedOf.has(fault)) this.#warn(`A tool is left out. ${fault}`);
    this.#warnedOf = faults;
  }
}
