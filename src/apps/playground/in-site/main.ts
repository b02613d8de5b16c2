// The service worker puts this first in every document of a site. It makes the frame behave like a site of its own.
import { siteIdIn } from '../../../protocol/playground/paths.js';
import { keepConsole } from './console.js';
import { ARRIVAL, IN_SITE, type InSite } from './shared.js';
import { separateStorage } from './storage.js';
import { keepTargetsInside } from './targets.js';

// The page's own scripts expect to find nothing before theirs.
document.currentScript?.remove();
const inSite: InSite = { console: keepConsole() };
Object.defineProperty(window, IN_SITE, { value: inSite });
separateStorage(siteIdIn(location.href) ?? '');
keepTargetsInside();
addEventListener(
  'beforeunload',
  (event) => {
    if (!event.isTrusted || !inSite.hasLeave) return;
    inSite.hasLeave = false;
    event.stopImmediatePropagation();
  },
  true,
);
frameElement?.dispatchEvent(new Event(ARRIVAL));
