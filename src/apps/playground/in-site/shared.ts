// What a site's documents and the shell know of each other. They are of one origin.
import type { ConsoleEntry } from '../../../core/access.js';

/** The name of the shell's frame. */
export const FRAME_NAME = 'pagewire-site';
/** A new document fires this at its frame's element, before any of its own scripts has run. */
export const ARRIVAL = 'pagewire-arrival';
export const IN_SITE = Symbol.for('pagewire.inSite');

export interface InSite {
  console(): ConsoleEntry[];
  /** The shell has asked about unsaved changes, so the browser need not ask again. */
  hasLeave?: boolean;
}

export function inSiteOf(view: Window): InSite | undefined {
  return Reflect.get(view, IN_SITE);
}

/** What a site's names in the origin's storage begin with. */
export function storagePrefixOf(siteId: string): string {
  return `scope:${siteId}/`;
}
