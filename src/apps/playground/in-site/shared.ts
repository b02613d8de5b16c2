// The contract between a site's documents and the shell. They share an origin, so they reach each other's objects.
import type { ConsoleEntry } from '../../../core/automation.js';

/** The `name` of the <iframe> in which the shell shows a site. */
export const SITE_FRAME_NAME = 'pagewire-site';
/** A new document fires this event at its <iframe>, before any of the page's own scripts has run. */
export const NEW_DOCUMENT_EVENT = 'pagewire-arrival';
/** The property of a site's `window` that holds its `SiteDocumentHooks`. */
export const SITE_HOOKS_KEY = Symbol.for('pagewire.inSite');

/** What the script that is injected into each of a site's documents offers to the shell. */
export interface SiteDocumentHooks {
  console(): ConsoleEntry[];
  /** The shell has already asked about unsaved changes, so the page's `beforeunload` handlers are skipped once. */
  isUnloadConfirmed?: boolean;
}

/** The hooks of a site's window. Absent for a document that the service worker did not serve. */
export function siteHooksOf(view: Window): SiteDocumentHooks | undefined {
  return Reflect.get(view, SITE_HOOKS_KEY);
}

/** The prefix of a site's keys in Web Storage and of its IndexedDB names. */
export function storagePrefixOf(siteId: string): string {
  return `scope:${siteId}/`;
}
