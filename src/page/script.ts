// The entry of dist/pagewire.page.js.
import type { Loose } from './dialects.js';
import { followFrame, offerTools } from './frames.js';
import { install } from './install.js';
import { connectRelay } from './relay-client.js';

const { allowInsecure, offerTo, relayPort } = document.currentScript?.dataset ?? {};
const page: Loose = window;
page.pagewire = { ...page.pagewire, followFrame, offerTools, connectRelay };
install({ allowInsecureContext: allowInsecure !== undefined && allowInsecure !== 'false' });
if (offerTo) offerTools({ to: offerTo.match(/[^\s,]+/g) ?? [] });
// A second copy of the script, or a second click on the bookmarklet, makes no second connection.
if (relayPort !== undefined)
  page[Symbol.for(`pagewire.relay ${relayPort}`)] ??= connectRelay({ port: relayPort ? +relayPort : undefined });
