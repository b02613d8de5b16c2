// The entry of the script that the extension runs in an allowed page's own world.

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

/** A frame's first two documents may share a window, and so this script. */
function setUpDocument(): void {
  const getsPolyfill = isSecureContext && !('modelContext' in document);
  if (getsPolyfill) install();
  interceptRegistrations();
  installFallbackLegacyAlias();
  polyfillWaitForToolsUntil();
  watchScriptErrors();
  if (document.URL !== 'about:blank') startServing(getsPolyfill && !isInterceptedFromStart());
  // Reading the browser's registry in a frame's first, empty document can crash the renderer. So it waits for a tool.
  else if (getsPolyfill) (document as Untyped).modelContext.addEventListener('toolchange', () => startServing());
  else onRegistration(() => queueMicrotask(startServing));
}

// A copy that is here already does the work.
if (!sendAcrossWorlds('knock')) {
  onCrossWorldPacket('knock', setUpDocument);
  setUpDocument();
}
