// What a site's documents and the shell know of each other. They are of one origin.
import type { ConsoleEntry } from '../../../core/automation.js';

/** The name of the shell's frame. */
export const SITE_FRAME_NAME = 'pagewire-site';
/** A new document fires this at its frame's element, before any of its own scripts has run. */
export const NEW_DOCUMENT_EVENT = 'pagewire-arrival';
export const SITE_HOOKS_KEY = Symbol.for('pagewire.inSite');

export interface SiteDocumentHooks {
  console(): ConsoleEntry[];
  /** The shell has asked about unsaved changes, so the browser need not ask again. */
  hasLeave?: boolean;
}

export function siteHooksOf(view: Window): SiteDocumentHooks | undefined {
  return Reflect.get(view, SITE_HOOKS_KEY);
}

/** What a site's names in the origin's storage begin with. */
export function storagePrefixOf(siteId: string): string {
  return `scope:${siteId}/`;
}
