import { defineInspector } from './element.js';
import { pageBackend } from './page-backend.js';

declare global {
  interface HTMLElementTagNameMap {
    'pagewire-inspector': HTMLElement;
  }
}

defineInspector(pageBackend);
