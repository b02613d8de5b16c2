// The tab's side of protocol/playground/host-channel.ts.

import { DomFrameHost } from '../../../drivers/dom/frame-host.js';
import { NO_ADDON_REASON } from '../../../protocol/playground/addons.js';
import { type HostChannel, TRANSFER_PART_SIZE } from '../../../protocol/playground/host-channel.js';
import { PLAYGROUND_PATH } from '../../../protocol/playground/paths.js';
import { findSiteInZip, readNormalizedZip } from '../../../protocol/playground/site-archive.js';
import { MAX_SITE_SIZE } from '../../../protocol/playground/site-files.js';
import { fetchOrThrow } from '../fetch-or-throw.js';
import { findAddonInZip } from '../sites/addon-archive.js';
import type { AsyncService } from '../sites/cross-tab-rpc.js';
import { takeLastWithinSize } from '../take-last.js';
import { fromBase64, toBase64 } from '../tools/base64.js';
import { describeNewSite, listSites } from '../tools/list-sites.js';
import { summarizePhpErrors } from '../tools/php-error-summary.js';
import { readSiteConsole } from './site-console.js';
import type { PlaygroundTab } from './tab.js';

/** The most exports and imports that one tab holds at once. */
export const MAX_OPEN_TRANSFERS = 8;
/** The most bytes in all the exports and imports that one tab holds. */
export const MAX_OPEN_TRANSFERS_SIZE = 1_073_741_824;

/** Implements the host channel's methods for a tab. `opened` resolves once the tab has its first site. */
export function createHostChannelHandlers(tab: PlaygroundTab, opened: Promise<unknown>): AsyncService<HostChannel> {
  const { viewer, sites, switchGuard } = tab;
  const frameHost = new DomFrameHost({
    mainDocument: () => viewer.frame.element.contentDocument,
    loadScript: async () => (await fetchOrThrow(`${PLAYGROUND_PATH}/injected-script.js`)).text(),
  });
  let transfers = new Map<string, Blob>();

  /** Stores a transfer's bytes. One that pagewire has abandoned is evicted when later ones need its room. */
  function storeTransfer(transferId: string, blob: Blob): void {
    if (blob.size > MAX_SITE_SIZE) throw new Error(`It is over the limit of ${MAX_SITE_SIZE} bytes.`);
    const latest = [...transfers.set(transferId, blob)].slice(-MAX_OPEN_TRANSFERS);
    transfers = new Map(takeLastWithinSize(latest, MAX_OPEN_TRANSFERS_SIZE, ([, { size }]) => size));
  }

  function blobOf(transferId: string): Blob {
    const blob = transfers.get(transferId);
    if (blob) return blob;
    throw new Error(`The tab was reloaded, or too many exports and imports ran at once. Try again.`);
  }

  return {
    sites: () => opened.then(() => listSites(tab)),
    async enter({ acts }) {
      if (acts) switchGuard.assertNotSwitched();
      else switchGuard.acknowledge();
      return tab.id;
    },
    dom: (request) => frameHost.handle(request),
    console: () => opened.then(() => readSiteConsole(viewer)),
    arrived: async () => void (await opened.then(() => viewer.waitForSite())),

    async go({ to }, signal) {
      const { showing } = tab.store.state;
      if (!showing) throw new Error('This tab shows no site. Show one with playground_navigate.');
      if (to === 'back' || to === 'forward') await viewer.frame.traverse(to, signal);
      else await viewer.visit(showing, to === 'reload' ? undefined : to, signal);
      switchGuard.acknowledge();
    },

    async pack({ siteId, addon }) {
      const [transferId, blob] = [crypto.randomUUID(), new Blob([await (await sites.open(siteId)).export(addon)])];
      storeTransfer(transferId, blob);
      const name = addon?.slug ?? (await sites.list()).find(({ id }) => id === siteId)?.name ?? siteId;
      return { transferId, size: blob.size, name };
    },

    async fetchPart({ transferId, offset }) {
      const blob = blobOf(transferId);
      if (offset + TRANSFER_PART_SIZE >= blob.size) transfers.delete(transferId);
      return toBase64(new Uint8Array(await blob.slice(offset, offset + TRANSFER_PART_SIZE).arrayBuffer()));
    },

    async addPart({ transferId, offset, base64 }) {
      storeTransfer(transferId, new Blob([offset ? blobOf(transferId) : '', fromBase64(base64)]));
    },

    async unpack({ transferId, name, siteId }) {
      const blob = blobOf(transferId);
      transfers.delete(transferId);
      const entries = readNormalizedZip(new Uint8Array(await blob.arrayBuffer()));
      await opened;
      // Plugins are tried first, because one may have a wp-settings.php, by which a site is recognized.
      const archive = findAddonInZip(entries, name);
      const site = archive ? undefined : findSiteInZip(entries);
      if (site) return { kind: 'site', ...(await describeNewSite(tab, await tab.importSite(site))) };
      if (!archive) throw new Error(`It holds no site, and no plugin or theme: ${NO_ADDON_REASON}.`);
      if (!siteId) return undefined;
      const [target, since] = [await sites.open(siteId), Date.now()];
      const message = await target.install(archive);
      const { phpErrors } = summarizePhpErrors((await target.log({ since })).filter(({ isPages }) => !isPages));
      const { kind, slug } = archive.addon;
      return { kind, slug, siteId, activated: !message, phpErrors, message };
    },
  };
}
