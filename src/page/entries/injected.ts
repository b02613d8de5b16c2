// The entry of the bundle that pagewire runs in pages over CDP. Loading it changes nothing in the page.

import { hasNativeRegistration, interceptRegistrations } from '../../injected/registry/interceptor.js';
import { watchScriptErrors } from '../../injected/registry/no-tools-causes.js';
import { keepMetadataPrivate } from '../../injected/registry/tool-metadata.js';
import { recordUncaughtErrors, uncaughtErrors } from '../../injected/registry/uncaught-errors.js';
import { polyfillWaitForToolsUntil } from '../../injected/registry/wait-for-tools.js';
import { openPort } from '../../injected/serving/port.js';
import { installFallbackLegacyAlias } from '../polyfill/legacy-alias.js';

export interface InjectedBundle {
  intercept(): void;
  /** All that a page can see of pagewire. */
  addToPage(): void;
  hasTools(): boolean;
  openPort: typeof openPort;
  uncaughtErrors: typeof uncaughtErrors;
}

function addToPage(): void {
  installFallbackLegacyAlias();
  polyfillWaitForToolsUntil();
}

/**
 * Finds the copy of this bundle that ran first, before the page's own scripts, and so has the real JSON and Promise.
 * They meet through an event with a secret name, which leaves nothing for the page to see.
 */
export function firstCopy(key: string): InjectedBundle {
  const lookup = new CustomEvent<{ first?: InjectedBundle }>(key, { detail: {} });
  dispatchEvent(lookup);
  if (lookup.detail.first) return lookup.detail.first;
  const hasTools = (): boolean => hasNativeRegistration() || Boolean(document.querySelector('form[toolname]'));
  const first = { intercept: interceptRegistrations, addToPage, hasTools, openPort, uncaughtErrors };
  keepMetadataPrivate();
  watchScriptErrors();
  recordUncaughtErrors();
  addEventListener(key, (event) => Object.assign((event as CustomEvent).detail, { first }));
  return first;
}
