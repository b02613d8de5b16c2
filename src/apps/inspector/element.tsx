/** @jsxImportSource preact */
import { render } from 'preact';
import controls from '../shared/controls.css';
import { ignoreRepeatedPresses } from '../shared/repeated-presses.js';
import tokens from '../shared/tokens.css';
import { InspectorApp, type ServerOnlyParts } from './app.js';
import type { InspectorBackend } from './backend.js';
import base from './styles/base.css';
import form from './styles/form.css';
import layout from './styles/layout.css';
import log from './styles/log.css';
import narrow from './styles/narrow.css';
import tools from './styles/tools.css';

/** Defines `<pagewire-inspector>`, unless it is defined already. */
export function defineInspector(createBackend: () => InspectorBackend, served?: ServerOnlyParts): void {
  if (customElements.get('pagewire-inspector')) return;
  // Unlike a <style> element, a constructed sheet needs nothing of the page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(tokens + base + controls + layout + tools + form + log + narrow + (served?.css ?? ''));

  class PagewireInspector extends HTMLElement {
    readonly #root = this.attachShadow({ mode: 'open' });
    readonly #backend = createBackend();

    constructor() {
      super();
      ignoreRepeatedPresses(this.#root);
    }

    connectedCallback(): void {
      this.#root.adoptedStyleSheets = [sheet];
      render(<InspectorApp backend={this.#backend} served={served} />, this.#root);
    }

    disconnectedCallback(): void {
      render(null, this.#root);
    }
  }
  customElements.define('pagewire-inspector', PagewireInspector);
}
