// Exports and imports, between a tab and the disk.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import type { Addon } from '../../protocol/playground/addons.js';
import { MAX_SITE_SIZE, PARCEL_PART_SIZE } from '../../protocol/playground/backstage.js';
import type { AskTab } from './backstage.js';
import { type ExportsFolder, safeName } from './exports-folder.js';

export interface ExportOrder {
  siteId?: string;
  plugin?: string;
  theme?: string;
  name?: string;
  replace?: boolean;
}

export interface Exported {
  kind: 'site' | Addon['kind'];
  path: string;
  files: number;
}

export interface Imported {
  kind: 'site' | Addon['kind'];
  siteId: string;
  /** A site's. */
  name?: string;
  slug?: string;
  message?: string;
}

export async function exportTo(
  folder: ExportsFolder,
  ask: AskTab,
  siteId: string,
  order: ExportOrder,
): Promise<Exported> {
  const addon = addonOf(order);
  if (order.name) folder.pathOf(order.name);
  const { parcel, size, name } = await ask('pack', { siteId, addon });
  if (!(size <= MAX_SITE_SIZE))
    throw new PagewireError('over_limit', `It is over the limit of ${MAX_SITE_SIZE} bytes.`);
  const parts: Buffer[] = [];
  for (let offset = 0; offset < size; offset += PARCEL_PART_SIZE)
    parts.push(Buffer.from(await ask('fetchPart', { parcel, offset }), 'base64'));
  const manner = { top: addon && `${addon.slug}/`, replace: order.replace };
  const written = await folder.write(order.name || safeName(`${name}`), Buffer.concat(parts), manner);
  return { kind: addon?.kind ?? 'site', ...written };
}

/** People name a plugin as WordPress does, too: `hello.php`, `tea/tea.php`, or by its whole path. */
function addonOf({ plugin, theme }: ExportOrder): Addon | undefined {
  if (plugin && theme) throw new PagewireError('invalid_input', 'Give a plugin or a theme, and not both.');
  const slug = (plugin || theme)
    ?.trim()
    .replace(/^.*wp-content\/(plugins|themes)\//, '')
    .replace(/\/.*|\.php$/s, '');
  return slug === undefined ? undefined : { kind: plugin ? 'plugin' : 'theme', slug };
}

/** Nothing is done, and nothing given, where it is a plugin or a theme and no site is named. */
export async function importFrom(
  path: string,
  zip: Uint8Array,
  ask: AskTab,
  siteId?: string,
): Promise<Imported | undefined> {
  const parcel = randomUUID();
  const bytes = Buffer.from(zip.buffer, zip.byteOffset, zip.length);
  for (let offset = 0; offset === 0 || offset < bytes.length; offset += PARCEL_PART_SIZE)
    await ask('addPart', { parcel, offset, base64: bytes.toString('base64', offset, offset + PARCEL_PART_SIZE) });
  const name = safeName(basename(path).replace(/\.(zip|php)$/i, ''));
  return (await ask('unpack', { parcel, name, siteId })) as Imported | undefined;
}
