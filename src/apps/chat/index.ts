// Entry of `pagewire/chat`. Importing it in a browser defines <pagewire-chat>. On a server it does nothing.

import { interceptRegistrations } from '../../injected/registry/interceptor.js';
import { PagewireChat } from './element.js';

export { type DraftOptions, draftForm } from './draft-form.js';
export type { Labels } from './labels.js';
export { PagewireChat };

if (globalThis.customElements && !customElements.get('pagewire-chat')) {
  interceptRegistrations();
  customElements.define('pagewire-chat', PagewireChat);
}
