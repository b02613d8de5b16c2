// The script of the page that `pagewire serve` serves.
import { defineInspector } from './element.js';
import { serverBackend } from './server-backend.js';

document.body.style.margin = '0';
document.querySelector('pagewire-inspector')?.setAttribute('fullscreen', '');
defineInspector(serverBackend);
