// The DOM driver's half in the page. It runs among the page's own scripts, since only a debugger can isolate it.
import type { InjectedScript } from '../../core/injected-script.js';
import { type DomFrameInfo, type DomReply, type DomRequest, MAIN_FRAME_ID } from '../../protocol/dom-driver.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';

export interface DomFrameHostOptions {
  /** The document that stands for the page. Null while there is none of this origin. */
  mainDocument(): Document | null;
  /** The text of injected/dom/injected-script.ts, bundled under the global name `bundle`. It is loaded at first use. */
  loadScript(): Promise<string>;
}

interface DocumentState {
  readonly id: string;
  script?: InjectedScript;
  /** The frame elements that requests have named. Those in shadow roots are found in no other way. */
  readonly frameElements: Set<Element>;
}

/** Answers a DOM driver's requests: lists a page's frames, and runs the injected script in those of the same origin. */
export class DomFrameHost {
  readonly #options: DomFrameHostOptions;
  readonly #documents = new WeakMap<Document, DocumentState>();
  readonly #frameIds = new WeakMap<Element, string>();
  #lastId = 0;
  #source: string | undefined;

  constructor(options: DomFrameHostOptions) {
    this.#options = options;
  }

  /** Rejects only if the injected script can't be loaded. Any other failure is in the reply. */
  async handle(request: DomRequest): Promise<DomReply> {
    const reply = (result: Omit<DomReply, 'frames'>): DomReply => ({ ...result, frames: [...this.#frames().keys()] });
    if (request.type === 'frames') return reply({});
    this.#source ??= await this.#options.loadScript();
    try {
      return reply({ value: await this.#runInDocument(request) });
    } catch (cause) {
      return reply({ error: errorMessage(cause) });
    }
  }

  #runInDocument(request: Exclude<DomRequest, { type: 'frames' }>): unknown {
    const [, document] = [...this.#frames()].find(([frame]) => frame.document?.id === request.documentId) ?? [];
    const view = document?.defaultView;
    if (!view) throw new Error('The document has gone');
    const state = this.#stateOf(document);
    // The script reads globals such as `document`, so it is compiled in the frame's own realm.
    state.script ??= new view.Function(`${this.#source}\nreturn bundle.createInjectedScript();`)() as InjectedScript;
    if (request.type === 'call') return Reflect.apply(state.script[request.method], state.script, request.args);
    const element = state.script.elementById(request.elementId) as Element | undefined;
    if (!element || contentDocumentOf(element) === undefined) return undefined;
    state.frameElements.add(element);
    return this.#frameIdOf(element);
  }

  /** Every frame with its document, if that is of this origin. Parents come before their children. */
  #frames(): Map<DomFrameInfo, Document | null> {
    const frames = new Map<DomFrameInfo, Document | null>();
    const visit = (document: Document | null, frameId: string, parentId?: string): void => {
      if (!document) return void frames.set({ frameId, parentId }, null);
      const { id, frameElements } = this.#stateOf(document);
      frames.set(
        { frameId, parentId, document: { id, url: document.URL, contentType: document.contentType } },
        document,
      );
      for (const element of frameElements) if (!element.isConnected) frameElements.delete(element);
      for (const element of new Set([...document.querySelectorAll('iframe, frame'), ...frameElements]))
        if (element.ownerDocument === document)
          visit(contentDocumentOf(element) ?? null, this.#frameIdOf(element), frameId);
    };
    visit(this.#options.mainDocument(), MAIN_FRAME_ID);
    return frames;
  }

  #stateOf(document: Document): DocumentState {
    const state = this.#documents.get(document) ?? { id: `${++this.#lastId}`, frameElements: new Set() };
    this.#documents.set(document, state);
    return state;
  }

  #frameIdOf(element: Element): string {
    const frameId = this.#frameIds.get(element) ?? `${++this.#lastId}`;
    this.#frameIds.set(element, frameId);
    return frameId;
  }
}

/** Null for a document of another origin. Undefined for an `<object>` or `<embed>` in which no document can be found. */
function contentDocumentOf(element: Element): Document | null | undefined {
  if (element.localName !== 'embed') {
    const { contentWindow, contentDocument } = element as HTMLIFrameElement | HTMLObjectElement;
    return contentWindow ? contentDocument : undefined;
  }
  // An `<embed>` does not give its window, and a window of another origin throws when it is asked for its element.
  const windows = Array.from<Window>(element.ownerDocument.defaultView ?? []);
  return windows.find((view) => attempt(() => view.frameElement) === element)?.document;
}
