import { watchRefusals } from '../../page/reading/diagnosis.js';
import { defineInspector } from './element.js';
import { watchHandlers } from './handlers.js';
import { pageBackend } from './page-backend.js';

declare global {
  interface HTMLElementTagNameMap {
    'pagewire-inspector': HTMLElement;
  }
}

// A server that renders the page may import this too.
if (typeof document !== 'undefined') {
  watchRefusals();
  watchHandlers();
  defineInspector(pageBackend);
}
