import { observeHandlerCalls } from '../../injected/registry/interceptor.js';
import { defineInspector } from './element.js';
import { createPageBackend } from './page-backend.js';

declare global {
  interface HTMLElementTagNameMap {
    'pagewire-inspector': HTMLElement;
  }
}

// A server that renders the page may import this too.
if (typeof document !== 'undefined') {
  observeHandlerCalls();
  defineInspector(createPageBackend);
}
