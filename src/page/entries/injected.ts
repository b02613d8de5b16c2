// The entry of the bundle that pagewire runs in pages over CDP. Loading it changes nothing in the page.

import { watchErrors } from '../../injected/registry/causes.js';
import { offerHolds } from '../../injected/registry/holds.js';
import { hasRegistered, interceptRegistrations } from '../../injected/registry/interceptor.js';
import { hideKnownTools } from '../../injected/registry/known-tools.js';
import { recordUncaughtErrors, uncaughtErrors } from '../../injected/registry/uncaught-errors.js';
import { offerLegacyAlias } from '../polyfill/legacy-alias.js';
import { openPort } from '../serving/port.js';

export interface Injected {
  intercept(): void;
  /** All that a page can see of pagewire. */
  addToPage(): void;
  hasTools(): boolean;
  openPort: typeof openPort;
  uncaughtErrors: typeof uncaughtErrors;
}

function addToPage(): void {
  offerLegacyAlias();
  offerHolds();
}

/**
 * Finds the copy of this bundle that ran first, before the page's own scripts, and so has the real JSON and Promise.
 * They meet through an event with a secret name, which leaves nothing for the page to see.
 */
export function firstCopy(key: string): Injected {
  const meeting = new CustomEvent<{ first?: Injected }>(key, { detail: {} });
  dispatchEvent(meeting);
  if (meeting.detail.first) return meeting.detail.first;
  const hasTools = (): boolean => hasRegistered() || Boolean(document.querySelector('form[toolname]'));
  const first = { intercept: interceptRegistrations, addToPage, hasTools, openPort, uncaughtErrors };
  hideKnownTools();
  watchErrors();
  recordUncaughtErrors();
  addEventListener(key, (event) => Object.assign((event as CustomEvent).detail, { first }));
  return first;
}
