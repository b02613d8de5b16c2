import tokens from '../tokens.css';
import styles from './chat.css';
import { button, h } from './dom.js';
import type { Label } from './labels.js';
import { Transcript } from './transcript.js';

export interface PanelActions {
  /** Says whether the text was taken. If not, it stays in the box. */
  submit(text: string): boolean;
  stop(): void;
  clear(): void;
  toggle(isOpen: boolean): void;
}

/** What is in the element's shadow root: launcher, header, transcript and the box to write in. */
export class Panel {
  readonly transcript: Transcript;
  readonly input = h('textarea', { part: 'input', rows: '1', dir: 'auto', enterkeyhint: 'send' });
  readonly #root: ShadowRoot;
  readonly #label: Label;
  readonly #title = h('span', { part: 'title' });
  readonly #greeting = h('slot', { name: 'greeting' });
  readonly #thinking = h('p', { part: 'thinking' });
  readonly #panel: HTMLElement;
  readonly #buttons: Record<'launcher' | 'clear' | 'close' | 'send' | 'stop', HTMLButtonElement>;

  constructor(root: ShadowRoot, label: Label, actions: PanelActions) {
    this.#root = root;
    this.#label = label;
    this.transcript = new Transcript(label);
    const { input, transcript } = this;
    const submit = (): void => {
      if (input.value.trim() && actions.submit(input.value.trim())) input.value = '';
      input.focus();
    };
    const toggle = (isOpen: boolean): void => {
      actions.toggle(isOpen);
      (isOpen ? input : launcher).focus();
    };
    const launcher = button('launcher', '', () => toggle(true));
    const clear = button('clear', '', actions.clear);
    const close = button('close', '', () => toggle(false));
    const send = button('send', '', submit);
    const stop = button('stop', '', actions.stop);
    this.#buttons = { launcher, clear, close, send, stop };

    transcript.element.prepend(h('div', { part: 'greeting' }, this.#greeting));
    this.#panel = h(
      'section',
      { part: 'panel' },
      h('div', { part: 'header' }, this.#title, clear, close),
      transcript.element,
      this.#thinking,
      h('div', { part: 'composer' }, input, send, stop),
    );
    this.#panel.onkeydown = (event) => {
      // Outside, the event seems to come from no text box, and would set off the site's shortcuts.
      if (event.target === input && event.key.length === 1 && !event.ctrlKey && !event.metaKey) event.stopPropagation();
      // While an IME composes, Enter and Escape are its own. Safari says so by the key code alone.
      if (event.isComposing || event.keyCode === 229) return;
      if (event.key === 'Escape' && root.host.hasAttribute('launcher')) toggle(false);
      if (event.key !== 'Enter' || event.shiftKey || event.target !== input) return;
      event.preventDefault();
      submit();
    };
    // These buttons go away when they are used, and would take the focus with them.
    this.#panel.addEventListener(
      'click',
      ({ target }) => (target as Element).matches('button:not([part~=close])') && input.focus(),
      true,
    );

    // Unlike a style element, a constructed sheet needs no leave from a Content Security Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(tokens + styles);
    root.adoptedStyleSheets = [sheet];
    root.append(this.#panel, launcher, transcript.status);
    this.relabel();
    this.setBusy(false);
  }

  relabel(): void {
    const label = this.#label;
    for (const [key, element] of Object.entries(this.#buttons)) element.textContent = label(key as 'send');
    this.#title.textContent = this.#panel.ariaLabel = this.transcript.element.ariaLabel = label('title');
    this.input.placeholder = this.input.ariaLabel = label('placeholder');
    this.#greeting.textContent = label('greeting');
    this.#thinking.textContent = label('thinking');
  }

  setBusy(isBusy: boolean): void {
    const { send, stop } = this.#buttons;
    if (this.#root.activeElement === (isBusy ? send : stop)) this.input.focus();
    send.hidden = isBusy;
    stop.hidden = this.#thinking.hidden = !isBusy;
  }
}
