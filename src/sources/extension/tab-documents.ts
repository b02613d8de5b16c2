import type { Page, PageRegistrar } from '../../core/page.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { ExtensionDocumentInfo } from '../../protocol/extension-link.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import { webOriginOf } from '../../util/origin.js';
import { emptyToolSource } from '../empty-tool-source.js';
import { ExtensionDocument } from './document.js';

/** The document that a frame of an extension tab shows now. */
export interface FrameEntry {
  document: ExtensionDocument;
  documentId: string;
  frameId: number;
  detach(): void;
}

type Caller = (entry: FrameEntry, progress: Progress, name: string, input: JsonObject) => Promise<Outcome>;

/** The id that Chrome's extension API gives a tab's top frame. */
export const TOP_FRAME_ID = 0;

/** The documents of one tab, by frame. Each is listed with the hub for as long as it is shown. */
export class TabDocuments {
  readonly #directory: PageRegistrar;
  readonly #page: Page;
  readonly #call: Caller;
  readonly #entries = new Map<number, FrameEntry>();
  readonly #numbers = new Map<number, number>();
  readonly #changes = createListeners();
  readonly #heldBack = new Set<ExtensionDocument>();
  #detachHint: (() => void) | undefined;

  readonly onChange = this.#changes.add;

  constructor(directory: PageRegistrar, page: Page, call: Caller) {
    this.#directory = directory;
    this.#page = page;
    this.#call = call;
  }

  get(frameId: number): ExtensionDocument | undefined {
    return this.#entries.get(frameId)?.document;
  }

  /** Whether some document has tools that are not listed yet. */
  get isHoldingBack(): boolean {
    return this.#heldBack.size > 0;
  }

  all(): ExtensionDocument[] {
    return [...this.#entries.values()].map(({ document }) => document);
  }

  /** A document that comes back from a freeze or a broken connection keeps its tools' names and references. */
  add(facts: ExtensionDocumentInfo): ExtensionDocument {
    const { documentId, frameId } = facts;
    const last = this.#entries.get(frameId);
    if (frameId === TOP_FRAME_ID) this.setMissingTopHint(undefined);
    if (last?.documentId === documentId) return last.document;
    // Frozen and disconnected frames can't report their own end, so they go with the top document.
    this.removeWhere((each) => each === last || (frameId === TOP_FRAME_ID && last !== undefined && isSilent(each)));
    return this.#show(facts);
  }

  /** Says why the tab has no top document, until it has one. */
  setMissingTopHint(text: string | undefined): void {
    const { url } = this.#page;
    if (!text && !this.#detachHint) return;
    this.#detachHint?.();
    this.#detachHint = text
      ? this.#directory.attach(this.#page, { origin: webOriginOf(url), url }, emptyToolSource(text))
      : undefined;
    this.#changes.emit();
  }

  remove(documentId: string, isFrozen: boolean): void {
    const isIt = (entry: FrameEntry): boolean => entry.documentId === documentId;
    if (isFrozen) [...this.#entries.values()].find(isIt)?.document.end('frozen');
    else this.removeWhere(isIt);
  }

  removeWhere(isGone: (entry: FrameEntry) => boolean): void {
    for (const entry of [...this.#entries.values()].filter(isGone)) {
      this.#entries.delete(entry.frameId);
      entry.detach();
      entry.document.end('gone');
    }
    this.#changes.emit();
  }

  /**
   * Each frame has a port of its own, so a new frame's tools can arrive before the end of the frame that it
   * replaced. They would get numbered names for good. So they are held back until the frames that have those names have
   * proved to be still there, or have gone.
   */
  #listOf(document: ExtensionDocument): Pick<ToolSource, 'tools' | 'onChange'> {
    const changes = createListeners();
    const checked = new WeakSet([document]);
    let listed = document.tools();
    document.onChange(async () => {
      if (this.#heldBack.has(document)) return;
      const holders = this.all().filter(
        (other) => other.facts.id && !checked.has(other) && sharesToolName(document, other),
      );
      for (const other of holders) checked.add(other);
      if (holders.length) {
        this.#heldBack.add(document);
        await Promise.all(holders.map((other) => other.checkPresence()));
        this.#heldBack.delete(document);
      }
      listed = document.tools();
      changes.emit();
    });
    return { tools: () => listed, onChange: changes.add };
  }

  #show({ documentId, frameId, origin, url, isBlocked }: ExtensionDocumentInfo): ExtensionDocument {
    if (frameId !== TOP_FRAME_ID && !this.#numbers.has(frameId)) this.#numbers.set(frameId, this.#numbers.size + 1);
    const document = new ExtensionDocument({
      id: this.#numbers.get(frameId),
      origin,
      url,
      blocked: isBlocked || undefined,
    });
    const entry: FrameEntry = {
      document,
      documentId,
      frameId,
      detach: this.#directory.attach(this.#page, document.facts, {
        ...this.#listOf(document),
        faults: () => document.faults(),
        call: (name, input, signal) => this.#call(entry, progressFromSignal(signal), name, input),
        callWithProgress: (...call) => this.#call(entry, ...call),
      }),
    };
    this.#entries.set(frameId, entry);
    document.onStateChange(() => {
      const isTop = this.#entries.get(TOP_FRAME_ID) === entry;
      const { title = this.#page.title, facts } = document;
      this.#directory.updatePage(this.#page, isTop ? { url: facts.url, title } : {});
      this.#changes.emit();
    });
    return document;
  }
}

function sharesToolName(one: ExtensionDocument, other: ExtensionDocument): boolean {
  if (one.facts.origin !== other.facts.origin) return false;
  const names = new Set(one.tools().map(({ name }) => name));
  return other.tools().some(({ name }) => names.has(name));
}

function isSilent({ document }: FrameEntry): boolean {
  return document.state === 'frozen' || document.state === 'away';
}
