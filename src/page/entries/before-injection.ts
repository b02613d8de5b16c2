// The entry of the bundle that runs before a user's own script.
import { install } from '../polyfill/install.js';

/** Resolves when the document can be read, and has a registry whatever its browser and its origin. */
export async function ready(): Promise<void> {
  if (document.readyState === 'loading')
    await new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve, { once: true }));
  if (!('modelContext' in document)) install({ allowInsecureContext: true });
}
