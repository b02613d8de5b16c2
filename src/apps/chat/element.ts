import type { Message } from '../../fronts/agent/conversation.js';
import type { Provider } from '../../fronts/agent/provider.js';
import type { JsonObject } from '../../util/json.js';
import { ChatController } from './controller.js';
import { DEFAULT_LABELS, type Labels } from './labels.js';

const attributeOf = (label: string): string => `label-${label.replaceAll('_', '-')}`;

/** On a server, where there is no DOM, the module must still load. */
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

/** The custom element `<pagewire-chat endpoint provider model>`: a chat whose model can call the page's tools. */
export class PagewireChat extends Base {
  static readonly observedAttributes = [
    'endpoint',
    'provider',
    'open',
    ...Object.keys(DEFAULT_LABELS).map(attributeOf),
  ];

  /** Extra headers for every request, such as a CSRF token. Never put a model's API key here. */
  declare headers?: Record<string, string>;
  /** Extra body fields for every request, such as `temperature`. */
  declare body?: JsonObject;
  #provider: string | Provider | undefined;
  #labels: Partial<Labels> = {};
  #connection: AbortController | undefined;
  readonly #chat = new ChatController(
    this,
    (key) => this.#labels[key] ?? this.getAttribute(attributeOf(key)) ?? DEFAULT_LABELS[key],
  );

  constructor() {
    super();
    // Define the properties, because frameworks set an attribute instead of a property that does not exist.
    this.headers ??= undefined;
    this.body ??= undefined;
    // A property that was set before the element was upgraded shadows its accessor.
    for (const key of ['provider', 'labels'] as const) {
      const early = Object.getOwnPropertyDescriptor(this, key);
      if (early && delete this[key as 'provider']) this[key] = early.value;
    }
  }

  /** The name of an API format, or a function that calls a model. It overrides the attribute. */
  get provider(): string | Provider | undefined {
    return this.#provider;
  }

  set provider(provider: string | Provider | undefined) {
    this.#provider = provider ?? undefined;
    this.#chat.showEmptyState();
  }

  get labels(): Partial<Labels> {
    return this.#labels;
  }

  set labels(labels: Partial<Labels>) {
    this.#labels = labels ?? {};
    this.#chat.relabel();
  }

  /** A copy of the conversation. */
  get messages(): Message[] {
    return structuredClone(this.#chat.session?.agent.messages ?? []);
  }

  /**
   * Sends a message once any current answer has ended. Resolves to the final answer, or to the text so far after Stop
   * or at the turn limit. Rejects if a request fails.
   */
  send(text: string): Promise<string> {
    return this.#chat.send(text);
  }

  stop(): void {
    this.#chat.session?.agent.stop();
  }

  /** Stops the current answer, and permanently deletes the conversation. */
  clear(): void {
    this.#chat.clear();
  }

  connectedCallback(): void {
    const chat = this.#chat;
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    addEventListener('pagehide', () => chat.leavePage(), { signal });
    addEventListener('pageshow', () => chat.returnToPage(), { signal });
    chat.activate();
    // Moving an element in the DOM removes its focus.
    chat.panel.restoreFocus(chat.panel.focus);
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    // Wait for a microtask, so that an element that is only being moved keeps running.
    queueMicrotask(() => this.isConnected || this.#chat.deactivate());
  }

  attributeChangedCallback(name: string): void {
    if (name === 'open') this.#chat.save();
    else if (name.startsWith('label')) this.#chat.relabel();
    else this.#chat.showEmptyState();
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'pagewire-chat': PagewireChat;
  }
}
