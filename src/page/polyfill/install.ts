import { LEGACY_ALIAS_MARK, nativeRegistry, type Untyped } from '../../injected/registry/dialects.js';
import { warnInConsole } from '../../injected/window-messages.js';
import { waitForToolsUntil } from './interfaces.js';
import { createLegacyAlias } from './legacy-alias.js';
import { createPolyfillRegistry } from './registry.js';

export interface InstallOptions {
  /** Installs on a plain-http host too, where the network can read and change the page. */
  allowInsecureContext?: boolean;
}

function define(owner: object, value: object): void {
  Object.defineProperty(owner, 'modelContext', { value, configurable: true, writable: true });
}

/** Adds `document.modelContext` and its older alias, each unless it is there. Says whether the page has a registry. */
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
  // The stand-in that pagewire puts in its own browser gives way while it is empty.
  if (!alias || (alias[LEGACY_ALIAS_MARK] === true && !alias.tools.length))
    define(navigator, createLegacyAlias(page.modelContext));
  return true;
}
