// Applies the URL policy to the addresses and frames that a custom tool goes to or works in.
import type { PagewireError } from '../../../core/errors.js';
import type { PageDriver } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import { customToolUrlDenial } from '../../../core/url-policy.js';
import { truncate } from '../../../util/text.js';

/** Matches the URLs of the browser's own pages, such as its settings, and of extensions. */
export const BROWSER_PAGE_URL = /^(chrome|chrome-extension|chrome-untrusted|devtools|edge):/;

/** The error if this call of a custom tool may not go to or work at the URL. Otherwise undefined. */
export function urlDenial({ permissions }: Progress, url: string): PagewireError | undefined {
  return customToolUrlDenial(permissions.urls, url);
}

/** `urlDenial` for a frame and all its ancestors. A child frame without a host, such as a `data:` one, goes by its parent. */
export function frameDenial(driver: PageDriver, frameId: string): PagewireError | undefined {
  const frame = driver.frame(frameId);
  if (!frame) return undefined;
  const { parentId, facts } = frame;
  const own = parentId && /^(data:|blob:null)/.test(facts.url) ? undefined : urlDenial(driver.progress, facts.url);
  return own ?? (parentId ? frameDenial(driver, parentId) : undefined);
}

/** Throws unless a custom tool may go to the URL. Returns it as it was checked, so that the browser can't parse it another way. */
export function requireAllowedUrl(progress: Progress, typed: string): string {
  if (!URL.canParse(typed))
    throw new Error(`${JSON.stringify(truncate(typed, 200))} is an invalid URL. Write it like https://example.com/.`);
  const { href } = new URL(typed);
  const denial = urlDenial(progress, href);
  if (denial) throw denial;
  return href;
}
