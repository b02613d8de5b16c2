// Observes a menu that a page draws in place of a `<select>`, with or without ARIA roles, during one `select` step.
import type { MenuState, ValueCheck } from '../../core/field-script.js';
import { ariaOf } from './aria.js';
import { widgetRoleOf } from './controls.js';
import { elementIdOf, focusedElement, renderedChildren, selfAndAncestors } from './elements.js';
import { quoteValue } from './field-values.js';
import { labeledControlOf, TEXT_FIELD, textFieldOf } from './fields.js';
import { forgetValueOf, rememberValue } from './filled-values.js';
import { createHandle, itemIdentityOf } from './handles.js';
import type { ItemIdentity } from './item-identity.js';
import { normalizeName, normalizeWhitespace } from './text.js';

const OPTION_LIST = '[role=listbox], [role=menu], [role=tree], [role=option], select';
const LIVE_REGION = '[aria-live], [role=status], [role=log], [role=alert]';
/** The parts of a menu whose text is not that of a chosen option. */
const NOT_CHOSEN = `${OPTION_LIST}, ${LIVE_REGION}, ${TEXT_FIELD}, legend, label, svg, style`;
const LOADING = '[aria-busy=true], [role=progressbar], [class*=loading i]';
/** The observer ends by itself after this long, in case pagewire was killed or disconnected. */
const MAX_USE_MS = 60_000;
/** How many of the elements that change while a menu is used are kept. */
const MAX_CHANGED_ELEMENTS = 200;

/** One step's use of a menu. */
export class MenuUse {
  readonly #target: { element: Element; id: number };
  readonly #list: Element;
  /** The menu's own text field, which is there also while it is closed. */
  readonly #field: HTMLElement | undefined;
  /** What shows the chosen options. */
  readonly #box: Element;
  readonly #item: ItemIdentity | undefined;
  readonly #focusedBefore = focusedElement();
  /** The elements that were added or restyled since the step began, among which is the menu's pop-up. */
  readonly #changed = new Set<Element>();
  readonly #observer = new MutationObserver((records) => this.#note(records));
  readonly #timer = setTimeout(() => this.#observer.disconnect(), MAX_USE_MS);
  /** What the menu showed before the search for the current option began. */
  #chosenBefore: string;
  #choice: { option: Element; name: string; shownBefore: string; added: Node[] } | undefined;

  constructor(target: Element, targetId: number) {
    this.#target = { element: target, id: targetId };
    this.#list = menuOf(target);
    const fields = [...this.#list.querySelectorAll<HTMLElement>(TEXT_FIELD)].filter((each) => each.checkVisibility());
    this.#field = textFieldOf(this.#list) ?? (fields.length === 1 ? fields[0] : undefined);
    this.#box = boxOfMenu(target);
    this.#chosenBefore = this.#shown();
    this.#item = itemIdentityOf(targetId);
    forgetValueOf(this.#field ?? this.#list);
    const attributeFilter = ['class', 'style', 'hidden', 'open'];
    for (const root of new Set([document, this.#list.getRootNode()]))
      this.#observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
  }

  state(): MenuState | undefined {
    const [list, field] = [this.#list, this.#field];
    if (!list.isConnected) return undefined;
    const isListbox = widgetRoleOf(list) === 'listbox';
    const isExpanded = [list, field].some((each) => each && ariaOf(each, 'expanded') === 'true');
    const popUps = this.#popUps();
    const isOpen = isListbox || isExpanded || popUps.length > 0;
    const focused = focusedElement();
    const hasGainedFocus = isOpen && focused !== this.#focusedBefore && focused.matches(TEXT_FIELD);
    const searches = [field, ...popUps.map((each) => each.querySelector(TEXT_FIELD)), hasGainedFocus ? focused : null];
    const search = searches.find((each) => each?.matches(':read-write:not([aria-readonly=true])') && isShown(each));
    const parts = [this.#box, ...popUps];
    const has = (selector: string): boolean =>
      parts.some((part) => part.matches(selector) || [...part.querySelectorAll(selector)].some(isShown));
    // A click in the middle of a box could land on a chip's remove button.
    const arrow = [...this.#box.querySelectorAll(':scope > :is(.dropdown.icon, [class*=arrow], [class*=caret])')];
    const opener = field && (search || field.offsetWidth < 5) ? undefined : (arrow.find(hasSize) ?? list);
    return {
      isOpen,
      isListbox,
      isExpanded,
      isLoading: has(LOADING) || popUps.some(({ textContent }) => /^\s*(loading|searching)\b/i.test(textContent ?? '')),
      takesSeveral: has('[aria-multiselectable=true], [class*=multiple i], [class*=multi-value], [class*=multiValue]'),
      openerId: opener && this.#idOf(opener),
      fieldId: field && this.#idOf(field),
      searchId: search ? this.#idOf(search) : undefined,
      shown: quoteValue(list, this.#shown()) ?? '',
    };
  }

  /** See `FieldScript.findMenuLine`. */
  findLine(name: string): number | undefined {
    const isNamed = (line: Element): boolean => normalizeName(line.textContent ?? '') === normalizeName(name);
    const lines = new Set<Element>();
    for (const popUp of this.#popUps())
      for (const each of popUp.querySelectorAll('*'))
        if (isNamed(each) && ![...each.children].some(isNamed) && isShown(each)) lines.add(each);
    const [line] = lines;
    return line && lines.size === 1 ? createHandle(line, () => isNamed(line) && !this.#item?.isReplaced()) : undefined;
  }

  /** Whether an option is chosen already, so that a click on it could take it out again. */
  isChosen(name: string, option?: Element): boolean {
    if (option?.closest('[aria-multiselectable=true]') && isMarkedChosen(option)) return true;
    // Any other element may be a group that shows all of its options.
    return (widgetRoleOf(this.#list) !== undefined || this.#list.matches('.dropdown')) && this.#showsWhole(name);
  }

  #showsWhole(name: string): boolean {
    const texts = this.#texts().flatMap((text) => [text, ...text.split(', ')]);
    return texts.some((text) => normalizeName(text) === normalizeName(name));
  }

  expectChoice(option: Element, name: string): void {
    this.#note(this.#observer.takeRecords());
    this.#choice = { option, name, shownBefore: this.#shown(), added: [] };
  }

  verifyChoice(): ValueCheck {
    if (!this.#choice || !this.#list.isConnected) return { verdict: 'taken' };
    const { option, name, shownBefore, added } = this.#choice;
    const isOpen = option.isConnected && isShown(option);
    const shown = this.#shown();
    const hasName = (text: string): boolean => normalizeName(text).includes(normalizeName(name));
    // A menu that adds an item to a list shows it elsewhere, and is then empty again.
    const isAdded = added.some((node) => {
      const element = node instanceof Element ? node : node.parentElement;
      if (!element || !isShown(element) || element.closest(`${OPTION_LIST}, ${LIVE_REGION}`)) return false;
      return hasName(node.textContent ?? '') && ![this.#box, ...this.#popUps()].some((each) => each.contains(element));
    });
    // While the menu is open, its field may only hold the search.
    const isKeptSearch = !isOpen && normalizeName(shown) === normalizeName(name);
    const isCommand = !isOpen && widgetRoleOf(option)?.startsWith('menuitem');
    const isTaken =
      this.#showsWhole(name) ||
      (hasName(shown) && !hasName(shownBefore)) ||
      (isOpen && isMarkedChosen(option)) ||
      isKeptSearch ||
      isCommand ||
      isAdded;
    if (isTaken) {
      this.#chosenBefore = shown;
      return { verdict: 'taken' };
    }
    const isNew = ![shownBefore, this.#chosenBefore, ''].includes(shown);
    return { verdict: isNew ? 'changed' : 'refused', shown: quoteValue(this.#list, shown) };
  }

  /** See `FieldScript.endMenuUse`. */
  end(chosen: string[], blurs: boolean): void {
    this.#observer.disconnect();
    clearTimeout(this.#timer);
    this.#changed.clear();
    if (blurs) (focusedElement() as HTMLElement).blur();
    const isIn =
      (shown: string) =>
      (name: string): boolean =>
        normalizeName(shown).includes(normalizeName(name));
    const kept = chosen.filter(isIn(this.#shown()));
    if (!kept.length) return;
    const judge = (_: Element, now: string): 'kept' | 'lost' => (kept.every(isIn(now)) ? 'kept' : 'lost');
    const element = this.#field ?? this.#list;
    rememberValue(element, { read: (now) => (now === element ? this.#shown() : kept.join()), judge }, this.#item);
  }

  /** The target's own id is preferred, since input to it is blocked if its row becomes another item's. */
  #idOf(part: Element): number {
    const { element, id } = this.#target;
    return part === element || part === textFieldOf(element) ? id : elementIdOf(part);
  }

  #note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      const nodes = type === 'childList' ? [...addedNodes] : [target];
      if (type !== 'attributes' && this.#choice && this.#choice.added.length < MAX_CHANGED_ELEMENTS)
        this.#choice.added.push(...nodes.slice(0, MAX_CHANGED_ELEMENTS));
      // Of many options that are added at once, their list says enough.
      for (const node of nodes.length > 3 ? [target] : nodes)
        if (node instanceof Element && this.#changed.size < MAX_CHANGED_ELEMENTS) this.#changed.add(node);
    }
  }

  /** The boxes that are shown over the page, right above or below the menu. */
  #popUps(): Element[] {
    const box = this.#box.getBoundingClientRect();
    const near = [this.#box, this.#box.nextElementSibling, ...this.#changed].flatMap((each) =>
      each?.isConnected ? [each, ...[...each.children].slice(0, 20)] : [],
    );
    return [...new Set(near)].filter((each) => {
      if (each.contains(this.#list) || !isFloating(each) || !isShown(each)) return false;
      const { left, right, top, bottom, height } = each.getBoundingClientRect();
      const gap = Math.max(top - box.bottom, box.top - bottom);
      const sticksOut = bottom > box.bottom + height / 2 || top < box.top - height / 2;
      return height > 8 && sticksOut && gap < 40 && left < box.right && right > box.left && !isLabel(each);
    });
  }

  /** The texts that the menu shows as chosen, without its options. */
  #texts(): string[] {
    if (widgetRoleOf(this.#list) === 'listbox')
      return [...this.#list.querySelectorAll('[role=option]')]
        .filter(isMarkedChosen)
        .map((each) => each.textContent ?? '');
    const popUps = this.#popUps();
    const textsIn = (element: Element): string[] => {
      const children = [...renderedChildren(element)];
      // Frameworks split one text into several nodes.
      const own = children.map((node) => (node instanceof Text ? node.data : '')).join('');
      const inner = children.filter(
        (node) => node instanceof Element && !node.matches(NOT_CHOSEN) && !popUps.includes(node) && isShown(node),
      );
      return [normalizeWhitespace(own.replace(/[×✕✖]/g, '')), ...(inner as Element[]).flatMap(textsIn)];
    };
    return this.#box === this.#field ? [] : textsIn(this.#box).filter(Boolean);
  }

  #shown(): string {
    return [...this.#texts(), (this.#field as HTMLInputElement | undefined)?.value].filter(Boolean).join(', ');
  }
}

/** The menu that a target stands for. A label that has no control means what it names, or what follows it. */
function menuOf(target: Element): Element {
  const element = labeledControlOf(target);
  if (!(element instanceof HTMLLabelElement))
    return widgetRoleOf(element) ? element : (frameAround(element) ?? element);
  const named = (element.getRootNode() as Document).getElementById(element.htmlFor);
  let next = element.nextElementSibling;
  while (next && !isShown(next)) next = next.nextElementSibling;
  return named ?? next ?? element;
}

/** The element that shows a menu's chosen options. A search field without a border of its own stands in it. */
export function boxOfMenu(target: Element): Element {
  const list = menuOf(target);
  if (!list.matches(TEXT_FIELD) || Number.parseFloat(getComputedStyle(list).borderBottomWidth) > 0) return list;
  const holdsOnlyList = (each: Element): boolean =>
    [...each.querySelectorAll(`${TEXT_FIELD}, select, [role=combobox]`)].every(
      (other) => other === list || !other.checkVisibility({ opacityProperty: true }),
    );
  return frameAround(list) ?? nearAncestorsOf(list).slice(0, 2).findLast(holdsOnlyList) ?? list;
}

/** The ancestor that is marked as a menu, for one of its parts such as its placeholder. */
function frameAround(part: Element): Element | undefined {
  if (part.matches('.dropdown:not(.icon)')) return part;
  return nearAncestorsOf(part).find((each) => each.matches('[role=combobox], .dropdown'));
}

function nearAncestorsOf(element: Element): Element[] {
  const ancestors = selfAndAncestors(element).slice(1, 4);
  const end = ancestors.findIndex((each) => each === document.body || each instanceof HTMLFormElement);
  return end < 0 ? ancestors : ancestors.slice(0, end);
}

function isMarkedChosen(option: Element): boolean {
  return (
    ['selected', 'checked'].some((state) => ariaOf(option, state) === 'true') ||
    option.querySelector(':checked') !== null
  );
}

function isFloating(element: Element): boolean {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/** A label may float over the edge of its field. */
function isLabel({ localName }: Element): boolean {
  return localName === 'label';
}

function isShown(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';
}

function hasSize(element: Element): boolean {
  return element.getBoundingClientRect().width > 1;
}
