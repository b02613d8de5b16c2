// The entry of dist/pagewire.page.js.

import { watchErrors } from '../../injected/registry/causes.js';
import type { Loose } from '../../injected/registry/dialects.js';
import { documentSource } from '../../injected/registry/document-source.js';
import { interceptRegistrations } from '../../injected/registry/interceptor.js';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { followFrame, offerTools } from '../frames/links.js';
import { install } from '../polyfill/install.js';
import { serveToRelay } from '../serving/relay-client.js';

const page: Loose = window;
const { allowInsecure = 'false', offerTo, relayPort } = document.currentScript?.dataset ?? {};

// The chat's script may have come first.
page.pagewire = { ...page.pagewire, followFrame, offerTools };
install({ allowInsecureContext: allowInsecure !== 'false' });
// A page above may call this frame's tools, and the browser's registry loses a result when that page navigates.
if (parent !== window) interceptRegistrations();
if (offerTo) offerTools({ to: offerTo.trim().split(/\s+/) });

// A second copy of the script, or a second click on the bookmarklet, makes no second connection.
const connected = Symbol.for(`pagewire.relay${relayPort}`);
if (relayPort !== undefined && !page[connected]) {
  page[connected] = true;
  interceptRegistrations();
  watchErrors();
  serveToRelay(documentSource({ frames: true, marksLostHints: true, explains: true }), relayPort || DEFAULT_PORT);
}
