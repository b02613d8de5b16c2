// The host channel: what pagewire asks of a playground tab besides its tools. It travels as calls of an unlisted tool.
// The tab may be of another release, so the names of its methods and fields are fixed.

import type { ConsoleEntry } from '../../core/automation.js';
import type { DomReply, DomRequest } from '../dom-driver.js';
import type { Addon } from './addons.js';
import type { SiteList } from './tools.js';

/** How long a page may take to load in the playground's frame. */
export const MAX_NAVIGATION_MS = 60_000;
/** The name of the unlisted tool whose calls carry the host channel. Its input is `{ method, input }`. */
export const HOST_CHANNEL_TOOL = 'playground_backstage';

/**
 * The bytes in one part of an export or import. As base64, a part stays within the limits on a call's input and result.
 */
export const TRANSFER_PART_SIZE = 3_000_000;

/** The methods that a playground tab offers to pagewire. A `transferId` is the id of one export or import. */
export interface HostChannel {
  /** As playground_list_sites, for pagewire's own use. */
  sites(): SiteList;
  /**
   * Begins an automation call, and may refuse one that acts. Returns the `data-tab` attribute of the tab's document, by
   * which the debugger finds the same tab.
   */
  enter(call: { acts: boolean }): string;
  /** Carries the DOM driver's requests. Its main frame is the one that shows the site. */
  dom(request: DomRequest): DomReply;
  /** The console of the shown page, with what PHP has logged for it. */
  console(): ConsoleEntry[];
  /** Navigates the site's frame. `to` is a URL, `back`, `forward` or `reload`. */
  go(place: { to: string }): void;
  /** Waits while a page of the site is loading, and fails if no site is shown. */
  arrived(): void;
  /** Zips a site, a plugin or a theme, to be fetched in parts. Fetching the last part ends the transfer. */
  pack(what: { siteId: string; addon?: Addon }): { transferId: string; size: number; name: string };
  fetchPart(part: { transferId: string; offset: number }): string;
  addPart(part: { transferId: string; offset: number; base64: string }): void;
  /**
   * Imports a zip whose parts have all been added. A plugin or a theme at its very top gets `name` as its slug. Without
   * a `siteId`, a plugin or a theme is not imported, and the result is undefined.
   */
  unpack(what: { transferId: string; name: string; siteId?: string }): object | undefined;
}

/** The argument of a method of the host channel. */
export type HostChannelInput<Method extends keyof HostChannel> = Parameters<HostChannel[Method]>[0];
