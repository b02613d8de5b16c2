// Watches the filled fields during one step, and blocks input that would send a form after one has lost its value.
// Nothing says which handler sends a request, so any button counts as one that sends.

import type { StepIntent, ValueChange } from '../../core/field-script.js';
import { ariaOf } from './aria.js';
import { widgetRoleOf } from './controls.js';
import { selfAndAncestors } from './elements.js';
import { labeledControlOf } from './fields.js';
import { type FilledValue, filledValues } from './filled-values.js';
import { GUARD_LIFETIME_MS } from './guard-lifetime.js';

const INPUT_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'keydown', 'keyup'];
const FIELD_ROLE = /^(checkbox|radio|switch|option|combobox|listbox|(text|search)box|spinbutton|slider)$/;
const SEARCH_BOX = '[type=search], [role=searchbox], :is(search, [role=search]) *';
const SUGGESTING_FIELD = `${SEARCH_BOX}, [role=combobox], [role=combobox] *, [aria-autocomplete], [autocomplete=off]`;

/** What a click or a key lands on. `plain` is no control, but may have a listener. */
type Receiver = { kind: 'button' | 'plain' | 'field' | 'other'; element: Element };

/** The watch of one step. */
export class FieldWatch {
  /** The changes until the page may navigate, after which it could not be asked. */
  readonly earlyChanges: Promise<ValueChange[]>;
  readonly #lifetime = new AbortController();
  readonly #maySend: boolean;
  /** The values that this step's input has marked as used. */
  readonly #used = new Set<FilledValue>();
  #blockers: FilledValue[] = [];
  #isEnter = false;
  #hasClicked = false;
  #settle: ((changes: ValueChange[]) => void) | undefined;

  constructor(intent: StepIntent, beginsCall: boolean) {
    this.#maySend = intent === 'send';
    this.earlyChanges = new Promise((resolve) => {
      this.#settle = resolve;
    });
    for (const value of filledValues()) {
      // The last answer has shown what happened before this call, and the person may have edited the field since.
      if (beginsCall && (value.wasUsed || value.state() !== 'kept')) value.forget();
      else if (intent === 'edit') expectUnchanged(value);
    }
    const signal = AbortSignal.any([this.#lifetime.signal, AbortSignal.timeout(GUARD_LIFETIME_MS)]);
    const listen = (target: EventTarget, type: string, listener: (event: Event) => void): void =>
      target.addEventListener(type, listener, { capture: true, signal });
    if (intent !== 'edit') for (const type of INPUT_EVENTS) listen(window, type, (event) => this.#onInput(event));
    // These events do not cross a shadow boundary.
    for (const root of new Set(filledValues().map(({ field }) => field.getRootNode()))) {
      listen(root, 'submit', (event) => this.#onSubmit(event));
      for (const type of ['change', 'blur']) listen(root, type, () => this.#onLeavingField());
    }
  }

  /** Returns the changes that `earlyChanges` lacks. */
  end(): ValueChange[] {
    this.#lifetime.abort();
    // A box that adds an item at Enter may clear itself in its `change` handler.
    if (this.#isEnter && !this.#blockers.length) for (const value of this.#used) value.wasUsed = true;
    this.#settle?.([]);
    return this.#takeChanges();
  }

  #onInput(event: Event): void {
    const { type, key, isTrusted } = event as KeyboardEvent;
    const [target] = event.composedPath();
    if (!isTrusted || !(target instanceof Element)) return;
    if (this.#blockers.length) this.#block(event);
    else if (type === 'keydown') this.#onKey(event, key, target);
    else if (/^(pointer|click)/.test(type)) this.#onActivation(event, receiverOf(target));
    this.#hasClicked ||= type === 'click';
    if (type === 'click' || type === 'keyup') this.#reportEarly();
  }

  #onKey(event: Event, key: string, target: Element): void {
    const receiver = receiverOf(target);
    this.#isEnter = key === 'Enter';
    if (this.#isEnter && receiver.kind === 'field')
      this.#onActivation(event, { kind: 'button', element: target }, true);
    else if (this.#isEnter || key === ' ') this.#onActivation(event, receiver);
    if (this.#blockers.length || /^(Tab|Shift|Control|Alt|Meta)$/.test(key)) return;
    // Any other key may edit its field, or be a shortcut that sends the value.
    for (const value of filledValues()) {
      if (!this.#isEnter && selfAndAncestors(target).includes(value.field)) value.forget();
      else if (receiver.kind !== 'field') this.#markUsed(value);
    }
  }

  #onActivation(event: Event, { kind, element }: Receiver, isInField = false): void {
    const form = formOf(element);
    for (const value of filledValues()) {
      const { field } = value;
      const isChoice = kind !== 'button' && (kind !== 'field' || widgetRoleOf(element) === 'option');
      // Choosing a suggestion changes or clears the field that led to it.
      if (isChoice && field.matches(SUGGESTING_FIELD) && field.matches(':focus')) value.forget();
      else if (kind === 'field') expectUnchanged(value);
      else this.#markUsed(value);
    }
    if (!this.#maySend || (kind !== 'button' && kind !== 'plain')) return;
    this.#blockIfLost(event, (field) => {
      if (field.matches(SEARCH_BOX)) return form !== null && formOf(field) === form;
      // A dialog's buttons are often outside its form.
      return formOf(field) === form || (!isInField && (form === null || form.contains(field)));
    });
  }

  #onSubmit(event: Event): void {
    const isOfForm = (field: Element): boolean => formOf(field) === event.target;
    if (this.#blockers.length) this.#block(event);
    else this.#blockIfLost(event, isOfForm);
    this.#reportEarly();
    if (!this.#blockers.length) for (const value of filledValues()) if (isOfForm(value.field)) value.forget();
  }

  /** What a page does as a field is left comes before the click or the submission, and so is no use of the value. */
  #onLeavingField(): void {
    if (!this.#hasClicked) for (const value of this.#used) expectUnchanged(value);
  }

  #markUsed(value: FilledValue): void {
    if (value.wasUsed || value.state() !== 'kept') return;
    value.wasUsed = true;
    this.#used.add(value);
  }

  #blockIfLost(event: Event, isSent: (field: Element) => boolean): void {
    this.#blockers = filledValues().filter((value) => value.state() === 'lost' && isSent(value.field));
    if (this.#blockers.length) this.#block(event);
  }

  #block(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
    this.#reportEarly();
  }

  #reportEarly(): void {
    this.#settle?.(this.#takeChanges());
    this.#settle = undefined;
  }

  #takeChanges(): ValueChange[] {
    return filledValues().flatMap((value) => {
      const hasBlocked = this.#blockers.includes(value);
      const change = value.takeChange(hasBlocked);
      // A value stops the sending once, so that the agent can go on without it.
      if (hasBlocked) value.forget();
      return change ?? [];
    });
  }
}

/** From here on, a change of a value that is still in its field is not one that its use explains. */
function expectUnchanged(value: FilledValue): void {
  if (value.state() === 'kept') value.wasUsed = false;
}

function receiverOf(target: Element): Receiver {
  const path = selfAndAncestors(target).filter((each) => !(each instanceof HTMLFormElement));
  const element = path.map(labeledControlOf).find((each) => widgetRoleOf(each) || each.localName === 'summary');
  if (!element) return { kind: 'plain', element: target };
  const role = widgetRoleOf(element) ?? '';
  if (FIELD_ROLE.test(role)) return { kind: 'field', element };
  const opensSomething = (ariaOf(element, 'haspopup') ?? ariaOf(element, 'expanded') ?? 'no') !== 'no';
  const isButton = role === 'button' || element.matches('a:is([href="#"], [href=""], [href^="javascript:" i])');
  const sends = isButton && !opensSomething && !element.matches('[type=reset], [type=file], [type=color], summary');
  return { kind: sends ? 'button' : 'other', element };
}

function formOf(element: Element): HTMLFormElement | null {
  if (element instanceof HTMLFormElement) return element;
  const { form } = element as HTMLInputElement;
  return form ?? selfAndAncestors(element).find((each) => each instanceof HTMLFormElement) ?? null;
}
