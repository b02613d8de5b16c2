import type { Message, ToolCall } from '../../fronts/agent/conversation.js';
import type { Approval } from '../../fronts/agent/tool-call.js';
import { CallCard } from './call-card.js';
import { button, h } from './dom.js';
import type { Label } from './labels.js';
import { StreamedMarkdown } from './markdown.js';

export interface Notice {
  text: string;
  detail?: string;
  action?: { text: string; run(): void };
}

/** The conversation on screen. Each change touches its own message or card, and nothing else. */
export class Transcript {
  readonly #list = h('div', { class: 'list' });
  /** Streamed text would be read out in scraps, so the log is silent and `status` announces whole messages. */
  readonly element = h('div', { part: 'log', role: 'log', 'aria-live': 'off', tabindex: '0' }, this.#list);
  readonly status = h('div', { class: 'unseen', role: 'status' });
  readonly #label: Label;
  readonly #cards = new Map<string, CallCard>();
  #streaming: { element: HTMLElement; markdown: StreamedMarkdown } | undefined;
  #notices: HTMLElement[] = [];
  #isAtEnd = true;

  constructor(label: Label) {
    this.#label = label;
    const log = this.element;
    let lastTop = 0;
    log.onscroll = () => {
      // Content that grows fires this too, but only the person scrolls up.
      this.#isAtEnd =
        log.scrollHeight - log.scrollTop - log.clientHeight < 24 || (this.#isAtEnd && log.scrollTop >= lastTop);
      lastTop = log.scrollTop;
    };
    // A card that the person opens must stay in sight.
    log.onclick = ({ target }) => {
      if ((target as Element).closest('summary')) this.#isAtEnd = false;
    };
    new ResizeObserver(() => this.#isAtEnd && log.scrollTo(0, log.scrollHeight)).observe(this.#list);
  }

  reset(messages: readonly Message[]): void {
    this.clearLoose();
    this.#cards.clear();
    this.#list.replaceChildren();
    for (const message of messages) this.add(message);
    this.status.replaceChildren();
  }

  /** Takes away notices, and the text of a reply that never became a message. */
  clearLoose(): void {
    for (const element of [...this.#notices.splice(0), this.#streaming?.element]) element?.remove();
    this.#streaming = undefined;
  }

  stream(text: string): void {
    if (!this.#streaming) {
      const element = this.#bubble('assistant');
      this.#streaming = { element, markdown: new StreamedMarkdown(element) };
    }
    this.#streaming.markdown.append(text);
  }

  add(message: Message): void {
    if (message.role === 'user') {
      this.#bubble('user').append(message.text);
      this.#isAtEnd = true;
      return;
    }
    if (!this.#streaming) this.stream(message.text);
    const { element, markdown } = this.#streaming as { element: HTMLElement; markdown: StreamedMarkdown };
    this.#streaming = undefined;
    markdown.end();
    if (message.text.trim()) this.announce([...element.childNodes].map((block) => block.textContent).join(' '));
    else element.remove();
    for (const call of message.calls) {
      const card = new CallCard(call, this.#label);
      this.#cards.set(call.id, card);
      this.#list.append(card.element);
    }
  }

  update(call: ToolCall): void {
    const card = this.#cards.get(call.id);
    card?.update(call);
    if (call.state !== 'running') this.announce(`${card?.name}: ${this.#label(call.state)}`);
  }

  async ask(approval: Approval): Promise<boolean> {
    this.#isAtEnd = true;
    return (await this.#cards.get(approval.call.id)?.ask(approval)) === true;
  }

  notify({ text, detail, action }: Notice): void {
    const retry = action && button('retry', action.text, action.run);
    const notice = h(
      'div',
      { part: 'notice', role: 'alert' },
      h('p', {}, text, detail && h('small', {}, detail)),
      retry,
    );
    this.#notices.push(notice);
    this.#list.append(notice);
  }

  announce(text: string): void {
    this.status.append(h('p', {}, text));
    if (this.status.childNodes[8]) this.status.firstChild?.remove();
  }

  #bubble(role: Message['role']): HTMLElement {
    const speaker = this.#label(role === 'user' ? 'you' : 'title');
    return this.#list.appendChild(
      h('div', { part: `message ${role}`, role: 'article', 'aria-label': speaker, dir: 'auto' }),
    );
  }
}
