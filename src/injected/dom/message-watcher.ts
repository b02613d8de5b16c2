// Reports the messages that a document shows while steps run, since one may be gone before the page is read.
import { MAX_PAGE_MESSAGE_LENGTH, type PageMessage } from '../../core/live-region-script.js';
import { attempt } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';
import { isMarkedRegion, MARKED_REGION, RegionFinder, shownLinesOf } from './message-regions.js';

/** Lines that appeared together in one region. */
interface Message {
  id: number;
  lines: string[];
  /** It was there when the watcher started, or is a value that keeps changing, such as a clock. */
  isUnreported: boolean;
}

interface Region {
  /** The messages that it showed at the latest look. */
  messages: Message[];
  /** Until then it is looked at without a mutation, since its content may be fading or sliding in. */
  recheckUntil: number;
}

/** Looking at every mutation would make the browser lay the page out each time. */
const LOOK_DELAY_MS = 30;
const RECHECK_MS = 1000;
const MAX_REGIONS = 100;
/** How many elements near the body are checked for a fixed position at the start. Toasts are put there. */
const MAX_OUTER_ELEMENTS = 200;
/** The watcher stops by itself after this long, in case pagewire was killed or disconnected. */
const MAX_LIFETIME_MS = 300_000;
const OBSERVED: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeOldValue: true,
  attributeFilter: ['class', 'style', 'hidden', 'open', 'aria-hidden', 'data-state', 'data-show'],
};
/** The letters of a bare number, and of a notice that only says that the page is loading. */
const NO_NEWS = /^(loading)?(pleasewait)?$/i;
const HIDING_STYLE = /display:\s*none|visibility:\s*hidden|opacity:\s*0\s*(;|$)/;

/** Watches this document and its shadow roots for alerts, toasts and status messages, until `stop`. */
export class MessageWatcher {
  readonly #report: (message: PageMessage) => void;
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  readonly #lifetime = new AbortController();
  readonly #expiry = setTimeout(() => this.stop(), MAX_LIFETIME_MS);
  readonly #regions = new Map<Element, Region>();
  /** Since the latest look: elements that were added, had their own content changed, or had an attribute changed. */
  readonly #added = new Set<Element>();
  readonly #rewritten = new Set<Element>();
  readonly #restyled = new Set<Element>();
  /** Boxes that a step has pressed in. Without markup that says otherwise, they are menus and not toasts. */
  readonly #pressed = new WeakSet<Element>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #lastId = 0;
  #isLeaving = false;

  constructor(report: (message: PageMessage) => void, includesPresent: boolean) {
    this.#report = report;
    const finder = new RegionFinder();
    const outer = [...document.querySelectorAll('body > *, body > * > *')].slice(-MAX_OUTER_ELEMENTS);
    this.#observer.observe(document, OBSERVED);
    for (const element of [...this.#observeWithin(document), ...outer]) {
      const region = finder.regionOf(element);
      if (region && !this.#regions.has(region) && this.#track(region, 0))
        this.#compare(region, !includesPresent || !isMarkedRegion(region));
    }
    const options = { capture: true, passive: true, signal: this.#lifetime.signal };
    addEventListener('pointerdown', (event) => this.#onPress(event), options);
    // Input may replace a message that has not been looked at yet.
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => this.#timer && this.#look(), options);
    addEventListener('pagehide', () => this.stop(), options);
    (window as Window & { navigation?: EventTarget }).navigation?.addEventListener(
      'navigate',
      (event) => this.#onNavigate(event as Event & { destination: { sameDocument: boolean } }),
      options,
    );
  }

  shownIds(): number[] {
    this.#look();
    for (const region of this.#regions.keys()) this.#compare(region);
    return [...this.#regions.values()].flatMap(({ messages }) => messages.map(({ id }) => id));
  }

  stop(): void {
    this.#observer.disconnect();
    this.#lifetime.abort();
    clearTimeout(this.#timer);
    clearTimeout(this.#expiry);
  }

  /** A document that is leaving may get no further task, so it is looked at without delay from then on. */
  #onNavigate({ destination }: { destination: { sameDocument: boolean } }): void {
    if (destination.sameDocument) return;
    this.#isLeaving = true;
    this.#onMutations(this.#observer.takeRecords());
  }

  #onPress(event: Event): void {
    for (const element of event.composedPath()) {
      if (!(element instanceof Element) || isMarkedRegion(element)) continue;
      this.#pressed.add(element);
      for (const { id } of this.#regions.get(element)?.messages ?? []) this.#report({ id, text: '' });
      this.#regions.delete(element);
    }
  }

  #onMutations(records: MutationRecord[]): void {
    for (const { type, target, addedNodes, attributeName, oldValue } of records) {
      const node = type === 'characterData' ? target.parentNode : target;
      const element = node instanceof ShadowRoot ? node.host : node;
      for (const added of addedNodes) if (added instanceof Element) this.#added.add(added);
      if (!(element instanceof Element)) continue;
      const mayBeRevealed =
        attributeName === 'hidden' || (attributeName === 'style' && HIDING_STYLE.test(`${oldValue}`));
      (type !== 'attributes' || mayBeRevealed ? this.#rewritten : this.#restyled).add(element);
    }
    if (this.#isLeaving) attempt(() => this.#look());
    else this.#scheduleLook();
  }

  #scheduleLook(): void {
    this.#timer ??= setTimeout(() => attempt(() => this.#look()), LOOK_DELAY_MS);
  }

  #look(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const now = performance.now();
    this.#findChangedRegions(now + RECHECK_MS);
    for (const [element, { recheckUntil }] of this.#regions) {
      if (!element.isConnected) this.#regions.delete(element);
      else if (recheckUntil > now) {
        this.#compare(element);
        this.#scheduleLook();
      }
    }
  }

  #findChangedRegions(recheckUntil: number): void {
    const finder = new RegionFinder();
    const added = [...this.#added].filter(({ isConnected }) => isConnected);
    const within = added
      .filter(({ parentElement }) => !parentElement || !this.#added.has(parentElement))
      .flatMap((element) => [element, ...this.#observeWithin(element)]);
    const isInChanged = (element: Element | null): boolean =>
      element !== null &&
      (this.#restyled.has(element) || this.#rewritten.has(element) || isInChanged(element.parentElement));
    for (const [element, region] of this.#regions) if (isInChanged(element)) region.recheckUntil = recheckUntil;
    for (const element of [...within, ...this.#rewritten]) {
      const region = element.isConnected && finder.regionOf(element);
      if (region) this.#track(region, recheckUntil);
    }
    // A fixed box that is not known yet, and only changes its class, has probably been shown all along.
    for (const element of this.#restyled) {
      const region = element.isConnected && finder.regionOf(element);
      if (region && (this.#regions.has(region) || isMarkedRegion(region))) this.#track(region, recheckUntil);
    }
    for (const elements of [this.#added, this.#rewritten, this.#restyled]) elements.clear();
  }

  /** Observes the shadow roots in a tree. Returns the elements of the tree that may be regions. */
  #observeWithin(top: Document | Element): Element[] {
    const roots: ParentNode[] = [top];
    const found: Element[] = [];
    const enter = ({ shadowRoot }: Element): void => {
      if (!(shadowRoot instanceof ShadowRoot)) return;
      this.#observer.observe(shadowRoot, OBSERVED);
      roots.push(shadowRoot);
    };
    if (top instanceof Element) enter(top);
    for (const root of roots) {
      const all = root.querySelectorAll('*');
      for (let index = 0, { length } = all; index < length; index++) enter(all[index] as Element);
      for (const element of root.querySelectorAll(MARKED_REGION)) found.push(element);
      // A toast is often one level inside the element that a framework adds for it.
      if (root !== document && root.lastElementChild) found.push(root.lastElementChild);
    }
    return found;
  }

  /** Returns whether the region is tracked. At the limit, the one that changed longest ago makes room for a changed one. */
  #track(element: Element, recheckUntil: number): boolean {
    if (this.#pressed.has(element)) return false;
    const messages = this.#regions.get(element)?.messages ?? [];
    this.#regions.delete(element);
    if (this.#regions.size >= MAX_REGIONS) {
      if (!recheckUntil) return false;
      this.#regions.delete(this.#regions.keys().next().value as Element);
    }
    this.#regions.set(element, { messages, recheckUntil });
    return true;
  }

  /** Reads a region, and reports the lines that it did not have at the latest look. */
  #compare(element: Element, isUnreported = false): void {
    const region = this.#regions.get(element);
    if (!region) return;
    const lines = shownLinesOf(element);
    const known = new Set(region.messages.flatMap((message) => message.lines));
    const fresh = new Set(lines.filter((line) => !known.has(line)));
    const kept: Message[] = [];
    for (const message of region.messages) {
      // A line that differs only in its numbers is the same message, as with a clock or a progress counter.
      const current = message.lines.flatMap((line) => {
        const successor = lines.includes(line) ? line : [...fresh].find((each) => lettersOf(each) === lettersOf(line));
        if (successor !== undefined) fresh.delete(successor);
        return successor ?? [];
      });
      if (current.length < message.lines.length) {
        // The lines that remain were reported with the message that has gone.
        if (current.length) kept.push({ id: ++this.#lastId, lines: current, isUnreported: true });
        continue;
      }
      const hasChanged = current.join() !== message.lines.join();
      kept.push(Object.assign(message, { lines: current }));
      if (hasChanged) this.#send(message);
    }
    if (fresh.size) {
      const message = { id: ++this.#lastId, lines: [...fresh], isUnreported };
      kept.push(message);
      this.#send(message);
    }
    region.messages = kept;
  }

  #send({ id, lines, isUnreported }: Message): void {
    const text = lines.join(' ');
    if (!isUnreported && !NO_NEWS.test(lettersOf(text)))
      this.#report({ id, text: truncate(text, MAX_PAGE_MESSAGE_LENGTH) });
  }
}

function lettersOf(text: string): string {
  return text.replace(/\P{L}+/gu, '');
}
