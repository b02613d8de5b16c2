// Entry of the bundle that runs before a script that the user injects.
import { install } from '../polyfill/install.js';

/**
 * Resolves once the document is parsed, and installs the polyfill if it has no `modelContext`, even on an insecure
 * origin.
 */
export async function ready(): Promise<void> {
  if (document.readyState === 'loading')
    await new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve, { once: true }));
  if (!('modelContext' in document)) install({ allowInsecureContext: true });
}
