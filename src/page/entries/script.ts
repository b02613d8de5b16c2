// Entry of dist/pagewire.page.js, the script that a site includes with a <script> tag.

import type { Untyped } from '../../injected/registry/dialects.js';
import { createDocumentSource } from '../../injected/registry/document-source.js';
import { interceptRegistrations } from '../../injected/registry/interceptor.js';
import { watchScriptErrors } from '../../injected/registry/no-tools-causes.js';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { followFrame, offerTools } from '../frames/share-tools.js';
import { install } from '../polyfill/install.js';
import { serveToRelay } from '../relay/relay-client.js';

const page: Untyped = window;
const { allowInsecure = 'false', offerTo, relayPort } = document.currentScript?.dataset ?? {};

// Keep what the chat's script may already have put there.
page.pagewire = { ...page.pagewire, followFrame, offerTools };
install({ allowInsecureContext: allowInsecure !== 'false' });
// An ancestor may call this frame's tools, and the native registry loses a result when that page navigates.
if (parent !== window) interceptRegistrations();
if (offerTo) offerTools({ to: offerTo.trim().split(/\s+/) });

// A second copy of the script, or a second click on the bookmarklet, must not open a second connection.
const connected = Symbol.for(`pagewire.relay${relayPort}`);
if (relayPort !== undefined && !page[connected]) {
  page[connected] = true;
  interceptRegistrations();
  watchScriptErrors();
  serveToRelay(
    createDocumentSource({ frames: true, marksLostHints: true, explainsMissingTools: true }),
    relayPort || DEFAULT_PORT,
  );
}
