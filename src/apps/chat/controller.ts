import type { AgentEvent, Answer } from '../../fronts/agent/agent.js';
import { type Message, parseCallArguments, type ToolCall, toolCallsIn } from '../../fronts/agent/conversation.js';
import { ModelError } from '../../fronts/agent/provider.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { evictCachedPages, waitForHandover } from './back-forward-cache.js';
import { FilledFormTracker } from './filled-forms.js';
import { isTypingInPage } from './focus.js';
import type { LabelLookup, Labels } from './labels.js';
import { ChatPanel } from './panel.js';
import { ChatSession } from './session.js';
import { type ConfigurableElement, readChatSettings } from './settings.js';
import { loadChat, type SavedChat, saveChat } from './store.js';

/** The controller that currently owns each stored conversation, by storage key. */
const activeControllers = new Map<string, ChatController>();
const shownInPanel = ignore();

/** Connects a chat element's panel, its session and the stored conversation. */
export class ChatController {
  readonly panel: ChatPanel;
  session!: ChatSession;
  readonly #element: ConfigurableElement;
  readonly #label: LabelLookup;
  readonly #forms = new FilledFormTracker(
    () => [this.session, this.#cleared].flatMap((session) => toolCallsIn(session?.agent.messages ?? [])),
    (call) => this.#showCall(call),
  );
  /** The session that New chat replaced, kept for Undo until the next message. It is never stored. */
  #cleared: ChatSession | undefined;
  #isPageHidden = false;
  #saved: SavedChat = { messages: [] };
  #key = '';

  constructor(element: ConfigurableElement, label: LabelLookup) {
    this.#element = element;
    this.#label = label;
    this.panel = new ChatPanel(element.attachShadow({ mode: 'open' }), label, {
      submit: (text) => this.#submit(text),
      stop: () => this.session.agent.stop(),
      askAgain: () => {
        this.panel.transcript.clearTransient();
        this.session.agent.askAgain();
      },
      clear: () => this.#clearUndoably(),
      formOf: (call) => this.#forms.formOf(call),
      toggle: (isOpen) => element.toggleAttribute('open', isOpen),
    });
    this.panel.input.oninput = evictCachedPages;
  }

  get #isActive(): boolean {
    return activeControllers.get(this.#key) === this;
  }

  /** Loads the stored conversation, which another page may have continued, and becomes its owner. */
  activate(): void {
    if (this.#isActive) return;
    this.#takeKey();
    const saved = loadChat(this.#key) ?? this.#saved;
    this.panel.input.value = saved.draft ?? '';
    // If the script loads late, don't take the focus from a user who is already typing elsewhere.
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
    this.deactivate();
  }

  async returnToPage(): Promise<void> {
    this.#isPageHidden = false;
    if (!this.#isActive) await waitForHandover(this.#key);
    if (!this.#isPageHidden && this.#element.isConnected) this.activate();
  }

  /** Stores the conversation and releases it for the next page or element. */
  deactivate(): void {
    if (!this.#isActive) return;
    this.save(true);
    this.#saved = structuredClone(this.#saved);
    activeControllers.delete(this.#key);
    this.session.close();
    this.panel.setBusy(false);
  }

  /**
   * Picks a storage key. Each chat on a page gets its own, and a chat that replaces a removed one takes over its key.
   */
  #takeKey(): void {
    for (const controller of activeControllers.values()) if (!controller.#element.isConnected) controller.deactivate();
    this.#key = `pagewire-chat:${this.#element.id}`;
    while (activeControllers.has(this.#key)) this.#key += '+';
    activeControllers.set(this.#key, this);
  }

  /** Sends a message once the current answer has ended, and resolves to the reply's text. */
  async send(text: string): Promise<string> {
    this.activate();
    while (this.session.isBusy) await this.session.ended;
    return (await this.session.send(text)).text;
  }

  relabel(): void {
    this.panel.relabel();
    if (!this.#isActive || this.session.isBusy) return;
    this.panel.transcript.reset(this.session.agent.messages);
    if (this.session.isUnfinished) this.#offerRetry('interrupted');
    this.showEmptyState();
  }

  clear(): void {
    this.activate();
    this.session.close();
    this.#cleared = undefined;
    this.#begin({ messages: [] });
    evictCachedPages();
  }

  #clearUndoably(): void {
    this.activate();
    const { session } = this;
    if (!session.agent.messages.length) return;
    this.clear();
    this.#cleared = session;
    this.showEmptyState();
  }

  #undoClear(cleared: ChatSession): void {
    this.session.close();
    this.#cleared = undefined;
    this.#begin(cleared.snapshot(false));
    if (this.session.isUnfinished) this.#offerRetry('interrupted');
    evictCachedPages();
  }

  save(isLeaving = false): void {
    if (!this.#isActive) return;
    const open = this.#element.hasAttribute('open');
    const extra = isLeaving ? { focus: this.panel.focus } : { inUse: true };
    this.#saved = { ...this.session.snapshot(isLeaving), open, draft: this.panel.input.value, ...extra };
    saveChat(this.#key, this.#saved);
  }

  /** Shows the notices of an empty conversation: Undo for New chat, and any configuration error. */
  showEmptyState(): void {
    if (!this.#isActive || this.session.isBusy || this.session.agent.messages.length) return;
    this.panel.transcript.clearTransient();
    const cleared = this.#cleared;
    if (cleared) {
      const action = { part: 'undo', text: this.#label('undo'), run: () => this.#undoClear(cleared) } as const;
      this.panel.transcript.notify({ text: this.#label('cleared'), action, isHint: true });
    }
    try {
      readChatSettings(this.#element, this.#label);
    } catch (error) {
      this.panel.transcript.notify({ text: errorMessage(error) });
    }
  }

  #begin(saved: SavedChat): void {
    const { panel } = this;
    this.session = new ChatSession(
      {
        settings: () => readChatSettings(this.#element, this.#label),
        approve: (approval) => {
          panel.openForApproval();
          return panel.transcript.ask(approval);
        },
        onEvent: (event) => this.#show(event),
        onProgress: () => panel.progress.awaitModel(),
        onStart() {
          evictCachedPages();
          panel.transcript.clearTransient();
          panel.setBusy(true);
        },
        onEnd: (ending) => this.#end(ending),
      },
      saved,
    );
    panel.transcript.reset(this.session.agent.messages);
    panel.setBusy(false);
    this.save();
    this.showEmptyState();
  }

  #submit(text: string): boolean {
    this.activate();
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
      this.#forms.onCallState(event.call);
      this.#showCall(event.call);
    } else this.#showMessage(event.message);
  }

  #showMessage(message: Message): void {
    const { role, text } = message;
    this.#cleared = undefined;
    this.save();
    evictCachedPages();
    this.panel.progress.endRequest();
    this.panel.transcript.add(message);
    const isCut = role === 'assistant' && message.ending === 'cut';
    if (text.trim() && !isCut) this.#fire('message', { role, text });
  }

  #showCall(call: ToolCall): void {
    const { id, name, tool = name, state, result } = call;
    // Save before a tool starts, because it may navigate away.
    this.save();
    evictCachedPages();
    const latest = toolCallsIn(this.session.agent.messages.slice(-1));
    this.panel.focusGuard.setToolRunning(latest.some((each) => each.state === 'running'));
    this.panel.transcript.update(call);
    this.#fire('call', { id, name: tool, input: parseCallArguments(call), state, result: result?.text });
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
      if (this.#isActive) this.session.retry().catch(shownInPanel);
    };
    this.panel.transcript.notify({ text: this.#label(cause), detail, action: { part: 'retry', text, run } });
  }

  #fire(kind: string, detail: object): void {
    this.#element.dispatchEvent(new CustomEvent(`pagewire-${kind}`, { detail, bubbles: true, composed: true }));
  }
}
