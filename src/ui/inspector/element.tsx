/** @jsxImportSource preact */
import { type FunctionComponent, render } from 'preact';
import tokens from '../tokens.css';
import { App, type PageViewProps } from './app.js';
import type { Backend } from './backend.js';
import base from './styles/base.css';
import layout from './styles/layout.css';
import log from './styles/log.css';
import narrow from './styles/narrow.css';
import tools from './styles/tools.css';

/** The view of page access. Only the served inspector brings it, which keeps it out of the other's bundle. */
interface PageAccess {
  View: FunctionComponent<PageViewProps>;
  css: string;
}

/** Defines `<pagewire-inspector>`, unless it is defined already. */
export function defineInspector(createBackend: () => Backend, pageAccess?: PageAccess): void {
  if (customElements.get('pagewire-inspector')) return;
  // Unlike a <style> element, a constructed sheet needs nothing of the page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(tokens + base + layout + tools + log + narrow + (pageAccess?.css ?? ''));

  class PagewireInspector extends HTMLElement {
    readonly #root = this.attachShadow({ mode: 'open' });
    readonly #backend = createBackend();

    connectedCallback(): void {
      this.#root.adoptedStyleSheets = [sheet];
      render(<App backend={this.#backend} PageView={pageAccess?.View} />, this.#root);
    }

    disconnectedCallback(): void {
      render(null, this.#root);
    }
  }
  customElements.define('pagewire-inspector', PagewireInspector);
}
