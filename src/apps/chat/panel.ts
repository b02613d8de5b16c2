import type { ToolCall } from '../../fronts/agent/conversation.js';
import { ignoreRepeatedPresses, ignoreRestOfPress } from '../shared/repeated-presses.js';
import tokens from '../shared/tokens.css';
import styles from './chat.css';
import { createButton, h } from './dom.js';
import { FocusGuard, focusForm, isOverlappedBy } from './focus.js';
import type { LabelLookup } from './labels.js';
import { StatusLine } from './status-line.js';
import type { SavedChat } from './store.js';
import { Transcript } from './transcript.js';

export interface PanelActions {
  /** Says whether the text was taken. If not, it stays in the box. */
  submit(text: string): boolean;
  stop(): void;
  askAgain(): void;
  clear(): void;
  formOf(call: ToolCall): HTMLFormElement | undefined;
  toggle(isOpen: boolean): void;
}

/** What is in the element's shadow root: launcher, header, transcript and the box to write in. */
export class ChatPanel {
  readonly transcript: Transcript;
  readonly input = h('textarea', { part: 'input', rows: '1', dir: 'auto', enterkeyhint: 'send' });
  readonly progress: StatusLine;
  readonly focusGuard: FocusGuard;
  /** What has the focus, or had it as the element was taken out of the page. */
  focus: SavedChat['focus'];
  readonly #actions: PanelActions;
  readonly #root: ShadowRoot;
  readonly #label: LabelLookup;
  readonly #title = h('span', { part: 'title' });
  readonly #greeting = h('slot', { name: 'greeting' });
  readonly #panel: HTMLElement;
  readonly #buttons: Record<'launcher' | 'clear' | 'close' | 'send' | 'stop', HTMLButtonElement>;

  constructor(root: ShadowRoot, label: LabelLookup, actions: PanelActions) {
    this.#root = root;
    this.#label = label;
    this.#actions = actions;
    this.focusGuard = new FocusGuard(root, this.input);
    this.transcript = new Transcript(label, (call) => {
      const form = actions.formOf(call);
      return form && (() => this.#showForm(form));
    });
    const { input, transcript } = this;
    this.progress = new StatusLine(label, () => {
      const action = { part: 'retry', text: label('retry'), run: actions.askAgain } as const;
      return transcript.notifyTemporarily({ text: label('slow'), action, isHint: true });
    });
    const submit = (): void => {
      if (input.value.trim() && actions.submit(input.value.trim())) input.value = '';
    };
    const toggle = (isOpen: boolean): void => {
      actions.toggle(isOpen);
      (isOpen ? input : launcher).focus();
    };
    const launcher = createButton('launcher', '', () => toggle(true));
    const clear = createButton('clear', '', actions.clear);
    const close = createButton('close', '', () => toggle(false));
    const send = createButton('send', '', submit);
    const stop = createButton('stop', '', actions.stop);
    this.#buttons = { launcher, clear, close, send, stop };

    transcript.element.prepend(h('div', { part: 'greeting' }, this.#greeting));
    this.#panel = h(
      'section',
      { part: 'panel' },
      h('div', { part: 'header' }, this.#title, clear, close),
      transcript.element,
      this.progress.element,
      // Send keeps its place, so that a second click on it is none on Stop.
      h('div', { part: 'composer' }, input, stop, send),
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
    ignoreRepeatedPresses(root);
    root.addEventListener('click', (event) => this.#beforeClick(event as PointerEvent), true);
    const noteFocus = (): void => {
      if (!root.host.isConnected) return;
      this.focus =
        root.activeElement === input ? 'input' : this.#panel.contains(root.activeElement) ? 'log' : undefined;
    };
    root.addEventListener('focusin', noteFocus);
    root.addEventListener('focusout', () => queueMicrotask(noteFocus));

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
    this.progress.setReasoning(false);
  }

  setBusy(isBusy: boolean): void {
    const { send, stop } = this.#buttons;
    if (!isBusy && this.#root.activeElement === stop) this.input.focus();
    send.ariaDisabled = `${isBusy}`;
    stop.hidden = this.progress.element.hidden = !isBusy;
    this.progress.endRequest();
    this.focusGuard.setOn(isBusy);
  }

  /** The panel may come up under the pointer, and the launcher goes, perhaps with the focus. */
  openForApproval(): void {
    const wasOnLauncher = this.#root.activeElement === this.#buttons.launcher;
    if (!this.#panel.offsetHeight) this.transcript.delayApprovalButton();
    this.#actions.toggle(true);
    if (wasOnLauncher) this.restoreFocus('log');
  }

  restoreFocus(focus: SavedChat['focus']): void {
    if (focus) (focus === 'input' ? this.input : this.transcript.element).focus({ preventScroll: true });
  }

  #beforeClick(event: PointerEvent): void {
    const pressed = event.target as Element;
    if (pressed.getRootNode() !== this.#root || !pressed.matches('button')) return;
    ignoreRestOfPress(window);
    // A button that goes away when it is used would take the focus with it. On a phone, the box would bring the keyboard.
    const isTap = event.pointerType === 'touch' && pressed !== this.#buttons.send;
    (isTap ? this.transcript.element : this.input).focus({ preventScroll: true });
  }

  #showForm(form: HTMLFormElement): void {
    if (!form.isConnected) return;
    // The form may be in a frame, and a held Enter would send it.
    ignoreRestOfPress(form.ownerDocument.defaultView ?? window);
    focusForm(form);
    if (this.#root.host.hasAttribute('launcher') && isOverlappedBy(form, this.#panel)) this.#actions.toggle(false);
  }
}
