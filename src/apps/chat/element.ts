import type { Message } from '../../fronts/agent/conversation.js';
import type { Provider } from '../../fronts/agent/provider.js';
import type { JsonObject } from '../../util/json.js';
import { ChatController } from './controller.js';
import { DEFAULT_LABELS, type Labels } from './labels.js';

const attributeOf = (label: string): string => `label-${label.replaceAll('_', '-')}`;

/** On a server, where there is no DOM, the module must still load. */
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

/** `<pagewire-chat endpoint provider model>`: a chat that uses the page's tools. */
export class PagewireChat extends Base {
  static readonly observedAttributes = [
    'endpoint',
    'provider',
    'open',
    ...Object.keys(DEFAULT_LABELS).map(attributeOf),
  ];

  /** More headers for every request, such as a CSRF token. Never a model's key. */
  declare headers?: Record<string, string>;
  /** More fields for every request, such as `temperature`. */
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
    // Frameworks set a property only if it is there, and an attribute otherwise.
    this.headers ??= undefined;
    this.body ??= undefined;
    // A property that was set before this script loaded hides its accessor.
    for (const key of ['provider', 'labels'] as const) {
      const early = Object.getOwnPropertyDescriptor(this, key);
      if (early && delete this[key as 'provider']) this[key] = early.value;
    }
  }

  /** A format's name, or a function that asks a model. It overrides the attribute. */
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
   * Sends a message once any answer under way has ended. Resolves to the final answer, or after Stop or at the cap
   * on turns, to the text so far. Rejects when a request fails.
   */
  send(text: string): Promise<string> {
    return this.#chat.send(text);
  }

  stop(): void {
    this.#chat.session?.agent.stop();
  }

  /** Stops, and forgets the conversation for good. */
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
    // Moving an element takes the focus from it.
    chat.panel.restoreFocus(chat.panel.focus);
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    // An element that is only being moved carries on.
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
