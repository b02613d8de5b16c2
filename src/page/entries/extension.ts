// Entry of the script that the extension runs in the main world of each allowed page.

import type { Untyped } from '../../injected/registry/dialects.js';
import { interceptRegistrations, isInterceptedFromStart, onRegistration } from '../../injected/registry/interceptor.js';
import { watchScriptErrors } from '../../injected/registry/no-tools-causes.js';
import { polyfillWaitForToolsUntil } from '../../injected/registry/wait-for-tools.js';
import { onCrossWorldPacket, sendAcrossWorlds } from '../../injected/serving/cross-world.js';
import { serveToExtension } from '../../injected/serving/extension-client.js';
import { install } from '../polyfill/install.js';
import { installFallbackLegacyAlias } from '../polyfill/legacy-alias.js';

let isServing = false;

function startServing(isLate = false): void {
  if (!isServing) serveToExtension(isLate);
  isServing = true;
}

/**
 * Runs once for each document. A frame's first two documents may share a window, and therefore this copy of the script.
 */
function setUpDocument(): void {
  const getsPolyfill = isSecureContext && !('modelContext' in document);
  if (getsPolyfill) install();
  interceptRegistrations();
  installFallbackLegacyAlias();
  polyfillWaitForToolsUntil();
  watchScriptErrors();
  if (document.URL !== 'about:blank') startServing(getsPolyfill && !isInterceptedFromStart());
  // Reading the native registry in a frame's initial empty document can crash the renderer, so wait for a tool first.
  else if (getsPolyfill) (document as Untyped).modelContext.addEventListener('toolchange', () => startServing());
  else onRegistration(() => queueMicrotask(startServing));
}

// If a copy of this script is already running, the `knock` makes it set up the document instead.
if (!sendAcrossWorlds('knock')) {
  onCrossWorldPacket('knock', setUpDocument);
  setUpDocument();
}
