// Which addresses a custom tool may go to, and work at.

import type { PagewireError } from '../../../core/errors.js';
import type { Progress } from '../../../core/progress.js';
import { customToolUrlDenial } from '../../../core/url-policy.js';
import type { CdpFrame } from '../../../drivers/cdp/frame.js';
import { truncate } from '../../../util/text.js';
import { textOf } from './arguments.js';

export const BROWSER_PAGE_URL = /^(chrome|chrome-extension|chrome-untrusted|devtools|edge):/;
const NEW_TAB = /^\w+:\/\/(newtab|new-tab-page)\b/;

/** The browser's settings and extensions, as opposed to the page that every new tab begins with. */
export function isForbiddenBrowserPage(progress: Progress, url: string, typed: string): boolean {
  return (
    BROWSER_PAGE_URL.test(url) && ![url, typed].some((each) => NEW_TAB.test(each)) && Boolean(urlDenial(progress, url))
  );
}

/** Why a tool may have nothing to do with this address. */
export function urlDenial({ permissions }: Progress, url: string): PagewireError | undefined {
  return customToolUrlDenial(permissions.urls, url);
}

/** A frame that has no host, such as a `data:` one, is the work of the document around it. */
export function frameDenial(
  progress: Progress,
  frameOf: (frameId: string) => CdpFrame | undefined,
  frameId: string,
): PagewireError | undefined {
  const frame = frameOf(frameId);
  if (!frame) return undefined;
  const { parentId, facts } = frame;
  const own = parentId && /^(data:|blob:null)/.test(facts.url) ? undefined : urlDenial(progress, facts.url);
  return own ?? (parentId ? frameDenial(progress, frameOf, parentId) : undefined);
}

/** Gives the address as it was checked, so that the browser can't read it another way. */
export function requireAllowedUrl(progress: Progress, given: unknown): string {
  const typed = textOf(given, 'url');
  if (!URL.canParse(typed))
    throw new Error(`${JSON.stringify(truncate(typed, 200))} is an invalid URL. Write it like https://example.com/.`);
  const { href } = new URL(typed);
  const refusal = urlDenial(progress, href);
  if (refusal) throw refusal;
  return href;
}
