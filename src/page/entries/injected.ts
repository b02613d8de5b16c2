// Entry of the bundle that pagewire evaluates in pages over CDP. Loading it changes nothing in the page.

import { hasNativeRegistration, interceptRegistrations } from '../../injected/registry/interceptor.js';
import { watchScriptErrors } from '../../injected/registry/no-tools-causes.js';
import { keepMetadataPrivate } from '../../injected/registry/tool-metadata.js';
import { recordUncaughtErrors, uncaughtErrors } from '../../injected/registry/uncaught-errors.js';
import { polyfillWaitForToolsUntil } from '../../injected/registry/wait-for-tools.js';
import { openPort } from '../../injected/serving/port.js';
import { installFallbackLegacyAlias } from '../polyfill/legacy-alias.js';

/** The functions that the CDP driver's scripts call, by name, on the bundle that it evaluates in a page. */
export interface InjectedBundle {
  intercept(): void;
  /** Adds `navigator.modelContext` and `waitForToolsUntil`, which are all of pagewire that a page can see. */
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
 * Returns the copy of this bundle that ran first, before the page's scripts, and so has the unmodified JSON and
 * Promise. Copies find each other through an event with the secret name `key`, which the page can't observe.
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
