import { messageOf } from '../../core/errors.js';
import type { AgentEvent, Answer } from '../../fronts/agent/agent.js';
import { callsIn, inputOf, type Message, type ToolCall } from '../../fronts/agent/conversation.js';
import { ModelError } from '../../fronts/agent/provider.js';
import { ignore } from '../../util/ignore.js';
import { handedOver, outdateCachedPages } from './cached-pages.js';
import { FilledForms } from './filled-forms.js';
import { isTypingInPage } from './focus.js';
import type { Label, Labels } from './labels.js';
import { Panel } from './panel.js';
import { Session } from './session.js';
import { type Configured, settingsOf } from './settings.js';
import { load, type Saved, save } from './store.js';

/** Who has each stored conversation now. */
const holders = new Map<string, Controller>();
const shownInPanel = ignore();

/** Joins the element's panel, its session and the stored conversation. */
export class Controller {
  readonly panel: Panel;
  session!: Session;
  readonly #element: Configured;
  readonly #label: Label;
  readonly #forms = new FilledForms(
    () => [this.session, this.#cleared].flatMap((session) => callsIn(session?.agent.messages ?? [])),
    (call) => this.#showCall(call),
  );
  /** What New chat has put aside, until the next question. It is never stored. */
  #cleared: Session | undefined;
  #isPageHidden = false;
  #saved: Saved = { messages: [] };
  #key = '';

  constructor(element: Configured, label: Label) {
    this.#element = element;
    this.#label = label;
    this.panel = new Panel(element.attachShadow({ mode: 'open' }), label, {
      submit: (text) => this.#submit(text),
      stop: () => this.session.agent.stop(),
      askAgain: () => {
        this.panel.transcript.clearLoose();
        this.session.agent.askAgain();
      },
      clear: () => this.#clearUndoably(),
      formOf: (call) => this.#forms.formOf(call),
      toggle: (isOpen) => element.toggleAttribute('open', isOpen),
    });
    this.panel.input.oninput = outdateCachedPages;
  }

  get #isLive(): boolean {
    return holders.get(this.#key) === this;
  }

  /** Takes up the stored conversation, which another page may have carried further. */
  wake(): void {
    if (this.#isLive) return;
    this.#takeKey();
    const saved = load(this.#key) ?? this.#saved;
    this.panel.input.value = saved.draft ?? '';
    // A script that loads late must leave alone a person who has begun on something else.
    const mayFocus = this.session !== undefined || !isTypingInPage();
    this.#cleared = undefined;
    this.#begin(saved);
    if (saved.open !== undefined) this.#element.toggleAttribute('open', saved.open);
    if (mayFocus) this.panel.restoreFocus(saved.focus);
    if (this.session.shouldResume) this.session.resume().catch(shownInPanel);
    else if (this.session.isUnfinished) this.#offerRetry('interrupted');
  }

  leavePage(): void {
    this.#isPageHidden = true;
    this.sleep();
  }

  async returnToPage(): Promise<void> {
    this.#isPageHidden = false;
    if (!this.#isLive) await handedOver(this.#key);
    if (!this.#isPageHidden && this.#element.isConnected) this.wake();
  }

  /** Lets go of the conversation, for whichever page or element comes next. */
  sleep(): void {
    if (!this.#isLive) return;
    this.save(true);
    this.#saved = structuredClone(this.#saved);
    holders.delete(this.#key);
    this.session.close();
    this.panel.setBusy(false);
  }

  /** Several chats on a page each get a conversation. One that replaces another takes over from it. */
  #takeKey(): void {
    for (const holder of holders.values()) if (!holder.#element.isConnected) holder.sleep();
    this.#key = `pagewire-chat:${this.#element.id}`;
    while (holders.has(this.#key)) this.#key += '+';
    holders.set(this.#key, this);
  }

  /** Waits its turn behind an answer that the person asked for. */
  async send(text: string): Promise<string> {
    this.wake();
    while (this.session.isBusy) await this.session.ended;
    return (await this.session.send(text)).text;
  }

  relabel(): void {
    this.panel.relabel();
    if (!this.#isLive || this.session.isBusy) return;
    this.panel.transcript.reset(this.session.agent.messages);
    if (this.session.isUnfinished) this.#offerRetry('interrupted');
    this.showIfEmpty();
  }

  clear(): void {
    this.wake();
    this.session.close();
    this.#cleared = undefined;
    this.#begin({ messages: [] });
    outdateCachedPages();
  }

  #clearUndoably(): void {
    this.wake();
    const { session } = this;
    if (!session.agent.messages.length) return;
    this.clear();
    this.#cleared = session;
    this.showIfEmpty();
  }

  #undoClear(cleared: Session): void {
    this.session.close();
    this.#cleared = undefined;
    this.#begin(cleared.snapshot(false));
    if (this.session.isUnfinished) this.#offerRetry('interrupted');
    outdateCachedPages();
  }

  save(isLeaving = false): void {
    if (!this.#isLive) return;
    const open = this.#element.hasAttribute('open');
    const parting = isLeaving ? { focus: this.panel.focus } : { inUse: true };
    this.#saved = { ...this.session.snapshot(isLeaving), open, draft: this.panel.input.value, ...parting };
    save(this.#key, this.#saved);
  }

  /** The notices of an empty conversation: how to get the last one back, and how to set the element up. */
  showIfEmpty(): void {
    if (!this.#isLive || this.session.isBusy || this.session.agent.messages.length) return;
    this.panel.transcript.clearLoose();
    const cleared = this.#cleared;
    if (cleared) {
      const action = { part: 'undo', text: this.#label('undo'), run: () => this.#undoClear(cleared) } as const;
      this.panel.transcript.notify({ text: this.#label('cleared'), action, isHint: true });
    }
    try {
      settingsOf(this.#element, this.#label);
    } catch (error) {
      this.panel.transcript.notify({ text: messageOf(error) });
    }
  }

  #begin(saved: Saved): void {
    const { panel } = this;
    this.session = new Session(
      {
        settings: () => settingsOf(this.#element, this.#label),
        approve: (approval) => {
          panel.openUnasked();
          return panel.transcript.ask(approval);
        },
        onEvent: (event) => this.#show(event),
        onProgress: () => panel.progress.awaitModel(),
        onStart() {
          outdateCachedPages();
          panel.transcript.clearLoose();
          panel.setBusy(true);
        },
        onEnd: (ending) => this.#end(ending),
      },
      saved,
    );
    panel.transcript.reset(this.session.agent.messages);
    panel.setBusy(false);
    this.save();
    this.showIfEmpty();
  }

  #submit(text: string): boolean {
    this.wake();
    const { session } = this;
    const count = session.agent.messages.length;
    if (!session.isBusy) session.send(text).catch(shownInPanel);
    return session.agent.messages.length > count;
  }

  #show(event: AgentEvent): void {
    const { transcript, progress } = this.panel;
    if (event.type === 'text' || event.type === 'thinking') {
      progress.setReasoning(event.type === 'thinking');
      if (event.type === 'text') transcript.stream(event.text);
    } else if (event.type === 'request') {
      progress.setReasoning(false);
      progress.awaitModel();
      if (event.leftOut && event.turn === 1) transcript.notify({ text: this.#label('too_many_tools') });
    } else if (event.type === 'call') {
      this.#forms.follow(event.call);
      this.#showCall(event.call);
    } else this.#showMessage(event.message);
  }

  #showMessage(message: Message): void {
    const { role, text } = message;
    this.#cleared = undefined;
    this.save();
    outdateCachedPages();
    this.panel.progress.endRequest();
    this.panel.transcript.add(message);
    const isCut = role === 'assistant' && message.ending === 'cut';
    if (text.trim() && !isCut) this.#fire('message', { role, text });
  }

  #showCall(call: ToolCall): void {
    const { id, name, tool = name, state, result } = call;
    // Before a tool starts, since it may leave the page.
    this.save();
    outdateCachedPages();
    const latest = callsIn(this.session.agent.messages.slice(-1));
    this.panel.focusGuard.setToolRunning(latest.some((each) => each.state === 'running'));
    this.panel.transcript.update(call);
    this.#fire('call', { id, name: tool, input: inputOf(call), state, result: result?.text });
  }

  #end(outcome: Answer | Error): void {
    const { transcript } = this.panel;
    this.panel.setBusy(false);
    this.save();
    if (outcome instanceof Error) {
      const { message, code } = outcome as ModelError;
      if (outcome instanceof ModelError) this.#offerRetry(code, outcome.detail);
      else if (this.session.isUnfinished) this.#offerRetry('interrupted', message);
      else transcript.notify({ text: message });
      this.#fire('error', { code, message });
    } else if (outcome.ending === 'turn_limit') this.#offerRetry('turn_limit');
    else if (outcome.ending === 'answered' && !outcome.text.trim()) this.#offerRetry('empty');
  }

  #offerRetry(cause: keyof Labels, detail?: string): void {
    const text = this.#label(cause === 'turn_limit' ? 'continue' : 'retry');
    const run = (): void => {
      if (this.#isLive) this.session.retry().catch(shownInPanel);
    };
    this.panel.transcript.notify({ text: this.#label(cause), detail, action: { part: 'retry', text, run } });
  }

  #fire(kind: string, detail: object): void {
    this.#element.dispatchEvent(new CustomEvent(`pagewire-${kind}`, { detail, bubbles: true, composed: true }));
  }
}
