import { LEGACY_ALIAS_MARK, nativeRegistry, type Untyped } from '../../injected/registry/dialects.js';
import { warnInConsole } from '../../injected/window-messages.js';
import { waitForToolsUntil } from './interfaces.js';
import { createLegacyAlias } from './legacy-alias.js';
import { createPolyfillRegistry } from './registry.js';

/** The options of `install`, which installs the WebMCP polyfill. */
export interface InstallOptions {
  /** Installs on a plain-http host too, where the network can read and change the page. */
  allowInsecureContext?: boolean;
}

function define(owner: object, value: object): void {
  Object.defineProperty(owner, 'modelContext', { value, configurable: true, writable: true });
}

/**
 * Installs the WebMCP polyfill: `document.modelContext` and the legacy `navigator.modelContext`, each only if it is
 * missing. Returns whether the page now has a registry.
 */
export function install({ allowInsecureContext }: InstallOptions = {}): boolean {
  const page: Untyped = document;
  if (!page.modelContext) {
    if (!isSecureContext && !allowInsecureContext) {
      warnInConsole(`${origin} is not a secure origin. Use https, data-allow-insecure or allowInsecureContext.`);
      return false;
    }
    define(page, createPolyfillRegistry());
  }
  const native = nativeRegistry();
  if (native) Object.getPrototypeOf(native).waitForToolsUntil ??= waitForToolsUntil;
  const alias = (navigator as Untyped).modelContext;
  // Replace the fallback alias that pagewire injects into its own browser, as long as that has no tools.
  if (!alias || (alias[LEGACY_ALIAS_MARK] === true && !alias.tools.length))
    define(navigator, createLegacyAlias(page.modelContext));
  return true;
}
