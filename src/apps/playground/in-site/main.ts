// The service worker injects this first in every document of a site. It makes the frame behave like a separate origin.
import { siteIdOfUrl } from '../../../protocol/playground/paths.js';
import { recordConsole } from './console.js';
import { NEW_DOCUMENT_EVENT, SITE_HOOKS_KEY, type SiteDocumentHooks } from './shared.js';
import { isolateSiteStorage } from './storage.js';
import { keepLinkTargetsInFrame } from './targets.js';

// Page scripts may assume that they are the first <script> of the document.
document.currentScript?.remove();
const hooks: SiteDocumentHooks = { console: recordConsole() };
Object.defineProperty(window, SITE_HOOKS_KEY, { value: hooks });
isolateSiteStorage(siteIdOfUrl(location.href) ?? '');
keepLinkTargetsInFrame();
addEventListener(
  'beforeunload',
  (event) => {
    if (!event.isTrusted || !hooks.isUnloadConfirmed) return;
    hooks.isUnloadConfirmed = false;
    event.stopImmediatePropagation();
  },
  true,
);
frameElement?.dispatchEvent(new Event(NEW_DOCUMENT_EVENT));
