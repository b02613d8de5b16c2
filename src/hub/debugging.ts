import type { PagewireError } from '../core/errors.js';
import { frameAddress } from '../core/frame.js';
import type { Page } from '../core/page.js';
import { debuggingDenial } from '../core/url-policy.js';
import type { Hub } from './hub.js';

/** Why a tool with `needsDebug` can't work in the document that a tab shows at present, or undefined if it can. */
export function tabDebuggingDenial({ registry, policy }: Hub, page: Page): PagewireError | undefined {
  const top = registry.topFrame(page);
  return page.debuggingDenial?.() ?? debuggingDenial(policy, top ? frameAddress(top) : page.url);
}
