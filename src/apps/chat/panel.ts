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

/** The callbacks through which the chat's panel reports the user's actions. */
export interface PanelActions {
  /** Returns whether the message was accepted. If not, its text stays in the input box. */
  submit(text: string): boolean;
  stop(): void;
  askAgain(): void;
  clear(): void;
  formOf(call: ToolCall): HTMLFormElement | undefined;
  toggle(isOpen: boolean): void;
}

/** The chat's user interface in the element's shadow root: launcher, header, transcript and input box. */
export class ChatPanel {
  readonly transcript: Transcript;
  readonly input = h('textarea', { part: 'input', rows: '1', dir: 'auto', enterkeyhint: 'send' });
  readonly progress: StatusLine;
  readonly focusGuard: FocusGuard;
  /** Which part has the focus, or had it when the element was removed from the page. */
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
      // Send never moves, so that the second click of a double click can't hit Stop.
      h('div', { part: 'composer' }, input, stop, send),
    );
    this.#panel.onkeydown = (event) => {
      // Outside the shadow root the event's target is not a text box, so it would trigger the site's keyboard
      // shortcuts.
      if (event.target === input && event.key.length === 1 && !event.ctrlKey && !event.metaKey) event.stopPropagation();
      // During IME composition, Enter and Escape belong to the IME. Safari reports that only by the key code.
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

    // Unlike a <style> element, a constructed stylesheet is not blocked by a Content Security Policy.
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

  /**
   * Opens the panel for an approval prompt. It may appear under the pointer, and it hides the launcher, which may have
   * the focus.
   */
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
    // Move the focus off the button, which may be removed. After a tap, avoid the input box, which would open a phone's
    // keyboard.
    const isTap = event.pointerType === 'touch' && pressed !== this.#buttons.send;
    (isTap ? this.transcript.element : this.input).focus({ preventScroll: true });
  }

  #showForm(form: HTMLFormElement): void {
    if (!form.isConnected) return;
    // Ignore the rest of this key press in the form's own window, because a held Enter would submit the form.
    ignoreRestOfPress(form.ownerDocument.defaultView ?? window);
    focusForm(form);
    if (this.#root.host.hasAttribute('launcher') && isOverlappedBy(form, this.#panel)) this.#actions.toggle(false);
  }
}
