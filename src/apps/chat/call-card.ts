import type { ToolCall } from '../../fronts/agent/conversation.js';
import { formatJsonText } from '../../fronts/agent/json-text.js';
import type { Approval } from '../../fronts/agent/tool-call.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { attempt } from '../../util/ignore.js';
import { createButton, h, SCROLLABLE } from './dom.js';
import type { LabelLookup } from './labels.js';

/**
 * Returns the function that shows the form which a call has filled in, while that form waits for the user to submit it.
 */
export type FormLink = (call: ToolCall) => (() => void) | undefined;

/** The chat's card for one tool call: its name and state, which expand to its arguments and result. */
export class CallCard {
  readonly element: HTMLElement;
  readonly name: string;
  readonly #label: LabelLookup;
  readonly #state = h('span', { part: 'call-state' });
  readonly #input = h('pre', { part: 'call-arguments', ...SCROLLABLE });
  readonly #result = h('pre', { part: 'call-result', ...SCROLLABLE });
  readonly #details: HTMLDetailsElement;
  readonly #formLink: FormLink;
  #link: HTMLElement | undefined;
  #question: HTMLElement | undefined;

  constructor(call: ToolCall, label: LabelLookup, formLink: FormLink) {
    this.#formLink = formLink;
    this.#label = label;
    this.name = escapeControlCharacters(call.title ?? call.tool ?? call.name);
    this.#input.append(formatForDisplay(call.arguments));
    const summary = h('summary', {}, h('span', { part: 'call-name' }, this.name), this.#state);
    this.#details = h('details', {}, summary, this.#input, this.#result);
    this.element = h('div', { role: 'group', 'aria-label': this.name }, this.#details);
    this.update(call);
  }

  get isAsking(): boolean {
    return this.#question !== undefined;
  }

  get status(): string {
    return `${this.name}: ${this.#state.textContent}`;
  }

  update(call: ToolCall): void {
    const { state, result, isSubmitted } = call;
    this.element.setAttribute('part', `call ${state}`);
    this.#state.textContent = this.#label(isSubmitted ? 'submitted' : state);
    this.#result.textContent = formatForDisplay(result?.text ?? '');
    const showForm = this.#formLink(call);
    this.#link?.remove();
    this.#link = showForm && this.element.appendChild(createButton('show-form', this.#label('show_form'), showForm));
    if (!this.#question) return;
    this.#question.remove();
    this.#question = undefined;
    this.#details.open = false;
  }

  /**
   * Asks for approval, showing the tool's exact input until the user answers or the call's state changes. The Allow
   * button is disabled for `inertMs`.
   */
  ask({ tool, input }: Approval, inertMs: number): Promise<boolean> {
    return new Promise((answer) => {
      this.#input.textContent = formatForDisplay(JSON.stringify(input));
      this.#details.open = true;
      const allow = createButton('allow', this.#label('allow'), () => answer(true));
      allow.disabled = inertMs > 0;
      setTimeout(() => allow.removeAttribute('disabled'), inertMs);
      this.#question = h(
        'div',
        { part: 'consent' },
        h('p', {}, escapeControlCharacters(tool.description)),
        createButton('deny', this.#label('deny'), () => answer(false)),
        allow,
      );
      this.element.append(this.#question);
    });
  }
}

/** Indents JSON, and escapes bidirectional control characters, which could disguise a call's arguments. */
function formatForDisplay(text: string): string {
  const isJson = /^[[{]/.test(text) && attempt(() => JSON.parse(text));
  return escapeControlCharacters(isJson ? formatJsonText(text) : text);
}
