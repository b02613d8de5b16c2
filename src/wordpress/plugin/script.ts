// What the plugin puts first in every document of WordPress.
import { install, offerTools } from '../../page/entries/library.js';

install({ allowInsecureContext: document.currentScript?.dataset.allowInsecure !== undefined });
offerTools({ to: [location.origin] });
