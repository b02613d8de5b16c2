import type { ExtensionSettings } from '../../../protocol/extension-link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { matchPatternForOrigin, webOriginOf } from '../../../util/origin.js';
import { injectIntoOpenTabs, registerContentScripts } from './content-scripts.js';
import { readPairing, readSettings, type StoredSettings, writeSettings } from './storage.js';

/** How long the user may take to answer the browser's permission prompt. */
const PERMISSION_PROMPT_MS = 120_000;

/**
 * The sites that the user shares with agents, and the popup's switches. A site is allowed while the user has chosen it and
 * the browser grants its host permission.
 */
export class AllowedSites {
  choices: ExtensionSettings = { sites: [], isPaused: true, pageAccess: 'none', mayDebug: false };
  /** Resolves once the settings have been loaded. */
  readonly ready: Promise<void>;
  readonly #changes = createListeners();
  /**
   * Sites waiting for their host permission, with a deadline. The browser's prompt closes the popup, so the worker
   * finishes the job.
   */
  readonly #pendingGrants = new Map<string, number>();
  #queue: Promise<void> = Promise.resolve();

  readonly onChange = this.#changes.add;

  constructor() {
    this.ready = this.#change();
    chrome.permissions.onAdded.addListener(() => void this.#change());
    chrome.permissions.onRemoved.addListener(() => void this.#change());
  }

  allows(url: string | undefined): boolean {
    return this.choices.sites.includes(webOriginOf(url));
  }

  allow(origin: string): Promise<void> {
    this.#pendingGrants.set(origin, Date.now() + PERMISSION_PROMPT_MS);
    return this.#change();
  }

  async remove(origin: string): Promise<void> {
    this.#pendingGrants.delete(origin);
    await this.#change((settings) => Object.assign(settings.sites, { [origin]: false }));
    // This fails for a site in the manifest, whose permission can't be removed.
    await chrome.permissions.remove({ origins: [matchPatternForOrigin(origin)] }).catch(ignore());
  }

  pause(isPaused: boolean): Promise<void> {
    return this.#change((settings) => Object.assign(settings, { isPaused }));
  }

  allowDebugging(mayDebug: boolean): Promise<void> {
    return this.#change((settings) => Object.assign(settings, { mayDebug }));
  }

  #change(edit?: (settings: StoredSettings) => unknown): Promise<void> {
    const chosen = this.#queue
      .then(() => this.#recompute(edit))
      .catch((cause) => {
        // Fail closed, because the change that failed may have been a Pause or a Remove.
        this.#publish({ ...this.choices, isPaused: true });
        reportError(cause);
      });
    this.#queue = chosen.then(() => injectIntoOpenTabs(this.choices.sites)).catch(reportError);
    return chosen;
  }

  async #recompute(edit?: (settings: StoredSettings) => unknown): Promise<void> {
    const [settings, pairing] = await Promise.all([readSettings(), readPairing()]);
    const before = JSON.stringify(settings);
    edit?.(settings);
    for (const [origin, until] of this.#pendingGrants) {
      const isFulfilled = Date.now() < until && (await isGranted(origin));
      if (isFulfilled) settings.sites[origin] = true;
      if (isFulfilled || Date.now() >= until) this.#pendingGrants.delete(origin);
    }
    if (JSON.stringify(settings) !== before) await writeSettings(settings);

    const named = new Set([...(pairing?.origins ?? []), ...Object.keys(settings.sites)]);
    const wanted = [...named].filter((origin) => settings.sites[origin] !== false).sort();
    const granted = await Promise.all(wanted.map(isGranted));
    const pageAccess = (chrome.debugger && pairing?.pageAccess) || 'none';
    const choices: ExtensionSettings = {
      sites: wanted.filter((_, index) => granted[index]),
      isPaused: settings.isPaused,
      pageAccess,
      mayDebug: pageAccess !== 'none' && settings.mayDebug === true,
    };
    // Register the scripts before publishing, so that a page which an agent opens immediately gets them.
    await registerContentScripts(choices.sites).catch(reportError);
    this.#publish(choices);
  }

  #publish(choices: ExtensionSettings): void {
    if (JSON.stringify(choices) === JSON.stringify(this.choices)) return;
    this.choices = choices;
    this.#changes.emit();
  }
}

function isGranted(origin: string): Promise<boolean> {
  return chrome.permissions.contains({ origins: [matchPatternForOrigin(origin)] }).catch(ignore(false));
}
