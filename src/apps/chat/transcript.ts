import { MIN_QUESTION_SHOWN_MS } from '../../core/approval.js';
import type { AssistantMessage, Message, ToolCall } from '../../fronts/agent/conversation.js';
import type { Approval } from '../../fronts/agent/tool-call.js';
import { CallCard, type FormLink } from './call-card.js';
import { createButton, h, SCROLLABLE } from './dom.js';
import type { LabelLookup } from './labels.js';
import { StreamedMarkdown } from './markdown.js';

/** An error or a hint that the chat shows in its transcript, with an optional Retry or Undo button. */
export interface ChatNotice {
  text: string;
  detail?: string;
  action?: { part: 'retry' | 'undo'; text: string; run(): void };
  /** The notice is informational rather than an error. */
  isHint?: boolean;
}

interface Streaming {
  element: HTMLElement;
  markdown: StreamedMarkdown;
  text: string;
}

/** Renders the chat's conversation. Each update touches only its own message or card. */
export class Transcript {
  readonly #list = h('div', { class: 'list' });
  /**
   * The log is not a live region, because screen readers would read streamed text in fragments. `status` announces
   * whole messages.
   */
  readonly element = h('div', { part: 'log', role: 'log', 'aria-live': 'off', ...SCROLLABLE }, this.#list);
  readonly status = h('div', { class: 'unseen', role: 'status' });
  readonly #label: LabelLookup;
  readonly #cards = new Map<string, CallCard>();
  readonly #formLink: FormLink;
  #streaming: Streaming | undefined;
  #notices: HTMLElement[] = [];
  /** Whether the log scrolls automatically to its end, or to a pending approval. */
  #isFollowing = true;
  #lastTop = 0;
  #approvalEnabledAt = 0;

  constructor(label: LabelLookup, formLink: FormLink) {
    this.#formLink = formLink;
    this.#label = label;
    const log = this.element;
    log.onscroll = () => {
      // Growing content fires this too, but only the user scrolls up.
      this.#isFollowing =
        Math.abs(this.#targetScrollTop() - log.scrollTop) < 24 || (this.#isFollowing && log.scrollTop >= this.#lastTop);
      this.#lastTop = log.scrollTop;
    };
    // Stop auto-scrolling when the user expands a card, so that it stays in view.
    log.onclick = ({ target }) => {
      if ((target as Element).closest('summary')) this.#isFollowing = false;
    };
    // Observe the log too, which shrinks when the input box grows or a phone's keyboard opens.
    const observer = new ResizeObserver(() => this.#follow());
    for (const each of [log, this.#list]) observer.observe(each);
  }

  reset(messages: readonly Message[]): void {
    this.clearTransient();
    this.#cards.clear();
    this.#list.replaceChildren();
    for (const message of messages) this.add(message);
    this.status.replaceChildren();
    this.#isFollowing = true;
  }

  /** Removes the notices, and the streamed text of a reply that never became a message. */
  clearTransient(): void {
    for (const element of [...this.#notices.splice(0), this.#streaming?.element]) element?.remove();
    this.#streaming = undefined;
  }

  stream(text: string): Streaming {
    if (!this.#streaming) {
      const element = this.#bubble('assistant');
      this.#streaming = { element, markdown: new StreamedMarkdown(element), text: '' };
    }
    this.#streaming.text += text;
    this.#streaming.markdown.append(text);
    return this.#streaming;
  }

  add(message: Message): void {
    if (message.role === 'user') {
      this.#bubble('user').append(message.text);
      this.#isFollowing = true;
      return;
    }
    this.#endText(message.text);
    for (const call of message.calls) {
      const card = new CallCard(call, this.#label, this.#formLink);
      this.#cards.set(call.id, card);
      this.#list.append(card.element);
    }
    if (message.ending) this.#markEnding(message.ending);
  }

  update(call: ToolCall): void {
    const card = this.#cards.get(call.id);
    card?.update(call);
    if (card && call.state !== 'running') this.announce(card.status);
  }

  async ask(approval: Approval): Promise<boolean> {
    this.#isFollowing = true;
    const answer = await this.#cards.get(approval.call.id)?.ask(approval, this.#approvalEnabledAt - performance.now());
    this.#isFollowing = true;
    return answer === true;
  }

  /**
   * Briefly disables the next Allow button. Call it when a control has just been removed or covered, because a click
   * may be meant for that.
   */
  delayApprovalButton(): void {
    this.#approvalEnabledAt = performance.now() + MIN_QUESTION_SHOWN_MS;
  }

  /** Shows a notice until the next answer begins. An error is scrolled into view. */
  notify({ text, detail, action, isHint }: ChatNotice): HTMLElement {
    const notice = h(
      'div',
      { part: isHint ? 'hint' : 'notice', role: 'alert' },
      h('p', {}, text, detail && h('small', {}, detail)),
      action && createButton(action.part, action.text, action.run),
    );
    this.#notices.push(notice);
    this.#isFollowing ||= !isHint;
    return this.#list.appendChild(notice);
  }

  /**
   * Shows a notice, and returns the function that removes it. That may happen just as the user is about to click it.
   */
  notifyTemporarily(notice: ChatNotice): () => void {
    const element = this.notify(notice);
    return () => {
      if (element.matches(':focus-within')) this.element.focus({ preventScroll: true });
      element.remove();
      this.delayApprovalButton();
    };
  }

  announce(text: string): void {
    this.status.append(h('p', {}, text));
    if (this.status.childNodes[8]) this.status.firstChild?.remove();
  }

  #endText(text: string): void {
    // What was streamed may have turned out to be reasoning.
    if (this.#streaming?.text !== text) {
      this.#streaming?.element.remove();
      this.#streaming = undefined;
    }
    const { element, markdown } = this.#streaming ?? this.stream(text);
    this.#streaming = undefined;
    markdown.end();
    if (text.trim()) this.announce([...element.childNodes].map((block) => block.textContent).join(' '));
    else element.remove();
  }

  #markEnding(ending: NonNullable<AssistantMessage['ending']>): void {
    const isInterruption = ending === 'stopped' || ending === 'cut';
    const text = this.#label(isInterruption ? `answer_${ending}` : ending);
    this.#list.append(h('p', { part: isInterruption ? 'ending' : 'ending notice' }, text));
    this.announce(text);
  }

  /** The position to auto-scroll to. Later cards must not push the first pending approval out of view. */
  #targetScrollTop(): number {
    const log = this.element;
    const end = log.scrollHeight - log.clientHeight;
    const card = [...this.#cards.values()].find(({ isAsking }) => isAsking)?.element;
    if (!card) return end;
    const [{ top, bottom }, view] = [card.getBoundingClientRect(), log.getBoundingClientRect()];
    const toShow = Math.max(top - view.top - 8, bottom - view.bottom + 8);
    return Math.max(0, Math.min(end, log.scrollTop + toShow));
  }

  #follow(): void {
    if (!this.#isFollowing) return;
    this.element.scrollTo(0, this.#targetScrollTop());
    this.#lastTop = this.element.scrollTop;
  }

  #bubble(role: Message['role']): HTMLElement {
    const speaker = this.#label(role === 'user' ? 'you' : 'title');
    return this.#list.appendChild(
      h('div', { part: `message ${role}`, role: 'article', 'aria-label': speaker, dir: 'auto' }),
    );
  }
}
