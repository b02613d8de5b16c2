// The entry of the script that the extension runs in an allowed page's own world.

import { watchErrors } from '../../injected/registry/causes.js';
import type { Loose } from '../../injected/registry/dialects.js';
import { offerHolds } from '../../injected/registry/holds.js';
import { interceptRegistrations, isInterceptedFromStart, onRegistration } from '../../injected/registry/interceptor.js';
import { install } from '../polyfill/install.js';
import { offerLegacyAlias } from '../polyfill/legacy-alias.js';
import { serveToExtension } from '../serving/extension-client.js';
import { onPassed, pass } from '../serving/worlds.js';

let isServing = false;

function startServing(isLate = false): void {
  if (!isServing) serveToExtension(isLate);
  isServing = true;
}

/** A frame's first two documents may share a window, and so this script. */
function enterDocument(): void {
  const getsPolyfill = isSecureContext && !('modelContext' in document);
  if (getsPolyfill) install();
  interceptRegistrations();
  offerLegacyAlias();
  offerHolds();
  watchErrors();
  if (document.URL !== 'about:blank') startServing(getsPolyfill && !isInterceptedFromStart());
  // Reading the browser's registry in a frame's first, empty document can crash the renderer. So it waits for a tool.
  else if (getsPolyfill) (document as Loose).modelContext.addEventListener('toolchange', () => startServing());
  else onRegistration(() => queueMicrotask(startServing));
}

// A copy that is here already does the work.
if (!pass('knock')) {
  onPassed('knock', enterDocument);
  enterDocument();
}
