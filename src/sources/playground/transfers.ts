// Moves exports and imports between a tab and the disk, in parts, over the host channel.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import type { Addon } from '../../protocol/playground/addons.js';
import { TRANSFER_PART_SIZE } from '../../protocol/playground/host-channel.js';
import { MAX_SITE_SIZE } from '../../protocol/playground/site-files.js';
import { type ExportsFolder, toSafeFileName } from './exports-folder.js';
import type { HostChannelClient } from './host-channel.js';

/** The arguments of playground_export. */
export interface ExportRequest {
  siteId?: string;
  plugin?: string;
  theme?: string;
  name?: string;
  replace?: boolean;
}

/** What an export wrote to the disk. */
export interface ExportResult {
  kind: 'site' | Addon['kind'];
  path: string;
  files: number;
}

/** What an import made or installed. */
export interface ImportResult {
  kind: 'site' | Addon['kind'];
  siteId: string;
  /** The name of an imported site. */
  name?: string;
  slug?: string;
  message?: string;
}

/** Fetches a site, a plugin or a theme from a tab as a zip, and writes it into the exports folder. */
export async function exportToFolder(
  folder: ExportsFolder,
  ask: HostChannelClient,
  siteId: string,
  request: ExportRequest,
): Promise<ExportResult> {
  const addon = addonOf(request);
  if (request.name) folder.pathOf(request.name);
  const { transferId, size, name } = await ask('pack', { siteId, addon });
  if (!(size <= MAX_SITE_SIZE))
    throw new PagewireError('over_limit', `It is over the limit of ${MAX_SITE_SIZE} bytes.`);
  const parts: Buffer[] = [];
  for (let offset = 0; offset < size; offset += TRANSFER_PART_SIZE)
    parts.push(Buffer.from(await ask('fetchPart', { transferId, offset }), 'base64'));
  const manner = { top: addon && `${addon.slug}/`, replace: request.replace };
  const written = await folder.write(request.name || toSafeFileName(`${name}`), Buffer.concat(parts), manner);
  return { kind: addon?.kind ?? 'site', ...written };
}

/** Also accepts a plugin as WordPress names it: `hello.php`, `tea/tea.php`, or its whole path. */
function addonOf({ plugin, theme }: ExportRequest): Addon | undefined {
  if (plugin && theme) throw new PagewireError('invalid_input', 'Give a plugin or a theme, and not both.');
  const slug = (plugin || theme)
    ?.trim()
    .replace(/^.*wp-content\/(plugins|themes)\//, '')
    .replace(/\/.*|\.php$/s, '');
  return slug === undefined ? undefined : { kind: plugin ? 'plugin' : 'theme', slug };
}

/**
 * Sends a zip to a tab and imports it there. Resolves to undefined, with nothing done, for a plugin or a theme without
 * a `siteId`.
 */
export async function importZip(
  path: string,
  zip: Uint8Array,
  ask: HostChannelClient,
  siteId?: string,
): Promise<ImportResult | undefined> {
  const transferId = randomUUID();
  const bytes = Buffer.from(zip.buffer, zip.byteOffset, zip.length);
  for (let offset = 0; offset === 0 || offset < bytes.length; offset += TRANSFER_PART_SIZE)
    await ask('addPart', { transferId, offset, base64: bytes.toString('base64', offset, offset + TRANSFER_PART_SIZE) });
  const name = toSafeFileName(basename(path).replace(/\.(zip|php)$/i, ''));
  return (await ask('unpack', { transferId, name, siteId })) as ImportResult | undefined;
}
