import type { Automation, ImageType } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { Progress } from '../../core/progress.js';
import type { PageSnapshot } from '../../core/snapshot.js';
import type { Hub } from '../../hub/hub.js';

/** What one client has been told of the page that it last worked in. */
export interface Memory {
  page?: Page;
  /** The latest reading, and the document that it is of. */
  reading?: PageSnapshot & { document: unknown; next?: { place: string; until: number } };
  /** By the browser's clock. */
  errorsUntil?: number;
}

/** What a command in a terminal wants otherwise than a model does. */
export interface Preferences {
  isWhole?: boolean;
  imageType?: ImageType;
}

/** One call of page access, as it runs. */
export interface Job extends Preferences {
  hub: Hub;
  page: Page;
  access: Automation;
  memory: Memory;
  progress: Progress;
  /** The part of an address that the client may see. */
  shown(url: string): string;
  /** The steps whose text is known not to be a password. */
  publicSteps: Set<number>;
}

export function noPageAccessError(page: Page): PagewireError {
  const fix =
    page.kind === 'extension'
      ? 'The user can give the extension page access: run "pagewire extension --page-access", and reload it'
      : 'Page access needs a browser that pagewire launched or attached to with --cdp: open the address with webmcp_open_page';
  return new PagewireError(
    'unavailable',
    `Page ${page.id} is connected in a way that carries only its own tools. ${fix}.`,
  );
}

export function partOfAccess<Part extends keyof Automation>(
  { access, page }: Job,
  part: Part,
): NonNullable<Automation[Part]> {
  const given = access[part];
  if (!given) throw noPageAccessError(page);
  return given;
}
