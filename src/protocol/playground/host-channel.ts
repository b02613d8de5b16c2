// What pagewire asks of a tab besides its tools. It travels as the call of a tool that is in no list.

import type { ConsoleEntry } from '../../core/automation.js';
import type { Addon } from './addons.js';
import type { SiteList } from './tools.js';

/** In ms. */
export const MAX_NAVIGATION_MS = 60_000;
export const HOST_CHANNEL_TOOL = 'playground_backstage';

/** In bytes. As base64, it stays within the limits on a call's input and on its result. */
export const TRANSFER_PART_SIZE = 3_000_000;

export interface HostChannel {
  /** As playground_list_sites, for pagewire's own use. */
  sites(): SiteList;
  /**
   * Begins a call of page access, and may refuse one that acts. It gives what the tab's document has as `data-tab`, by
   * which the browser's debugger finds the same tab.
   */
  enter(call: { acts: boolean }): string;
  /** These four are about the site that the tab shows. */
  read(): string;
  console(): ConsoleEntry[];
  go(place: { to: string }): void;
  /** Fails where no site is shown, and waits while one is on its way. */
  arrived(): void;
  /** Makes a zip of a site or of a part of it, to be fetched in parts. The last part ends the parcel. */
  pack(what: { siteId: string; addon?: Addon }): { parcel: string; size: number; name: string };
  fetchPart(part: { parcel: string; offset: number }): string;
  addPart(part: { parcel: string; offset: number; base64: string }): void;
  /**
   * Imports a zip whose parts have all come. A plugin or a theme at its very top gets `name` as its slug. It gives
   * nothing, and does nothing, where that needs a site and none is named.
   */
  unpack(what: { parcel: string; name: string; siteId?: string }): object | undefined;
}

export type HostChannelInput<Method extends keyof HostChannel> = Parameters<HostChannel[Method]>[0];
