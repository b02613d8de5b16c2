// Remembers the values that steps gave to this document's fields, and finds those that the page has changed since.
import type { ValueChange } from '../../core/field-script.js';
import { MAX_STEPS } from '../../core/step.js';
import { isDisabled } from './controls.js';
import { describeElement } from './describe.js';
import { quoteValue } from './field-values.js';
import type { ItemIdentity } from './item-identity.js';
import { clearRowCache } from './rows.js';

/** A field has `kept` its value, has `changed` to another, or has `lost` it: it is empty, or has its old value again. */
export type ValueState = 'kept' | 'changed' | 'lost';

/** How one kind of field is checked. Both take the field, since the page may have replaced its element. */
export interface ValueReader {
  read(field: Element): string;
  judge(field: Element, now: string): ValueState;
}

const values = new Set<FilledValue>();

/** The value that a step gave to one field. */
export class FilledValue {
  field: Element;
  /** A click or Enter has come since, so the page may have taken the value and cleared the field, as a chat does. */
  wasUsed = false;
  readonly #original: Element;
  readonly #root: ParentNode;
  readonly #reader: ValueReader;
  readonly #item: ItemIdentity | undefined;
  #reported: string | undefined;

  constructor(field: Element, reader: ValueReader, item: ItemIdentity | undefined) {
    this.field = this.#original = field;
    this.#root = field.getRootNode() as ParentNode;
    this.#reader = reader;
    this.#item = item;
  }

  /** The value's state. One that no longer matters counts as kept, and is forgotten. */
  state(): ValueState {
    const field = this.field.isConnected ? this.field : this.#successor();
    if (field) {
      this.field = field;
      const state = this.#reader.judge(field, this.#reader.read(field));
      if (state === 'kept' || (!this.wasUsed && this.#stillMatters())) return state;
    }
    this.forget();
    return 'kept';
  }

  /** What has become of the value, unless it is kept or that has been reported. */
  takeChange(hasBlocked = false): ValueChange | undefined {
    const state = this.state();
    if (state === 'kept') return undefined;
    const now = this.#reader.read(this.field);
    if (now === this.#reported && !hasBlocked) return undefined;
    this.#reported = now;
    return {
      field: describeElement(this.field),
      shown: quoteValue(this.field, now),
      isLost: state === 'lost',
      hasBlocked,
    };
  }

  forget(): void {
    values.delete(this);
  }

  /** A field that the page has hidden or disabled is not asked for, and one in a reused row is another item's. */
  #stillMatters(): boolean {
    const { field } = this;
    // A widget may stand in for a hidden `<select>`.
    const box = (field instanceof HTMLSelectElement && field.parentElement) || field;
    clearRowCache();
    return box.checkVisibility() && !isDisabled(field) && !(field === this.#original && this.#item?.isReplaced());
  }

  /** The element that the page has drawn in the field's place: the only one with its name or id. */
  #successor(): Element | undefined {
    const attribute = ['name', 'id'].find((each) => this.field.getAttribute(each));
    if (!attribute || this.#item?.isInRow) return undefined;
    const value = CSS.escape(this.field.getAttribute(attribute) ?? '');
    const found = this.#root.querySelectorAll(`${CSS.escape(this.field.localName)}[${attribute}="${value}"]`);
    return found.length === 1 ? found[0] : undefined;
  }
}

/** Begins to watch a field's value. `item` is what the field's row showed when the step found it. */
export function rememberValue(field: Element, reader: ValueReader, item: ItemIdentity | undefined): void {
  forgetValueOf(field);
  values.add(new FilledValue(field, reader, item));
  for (const oldest of filledValues().slice(0, -MAX_STEPS)) oldest.forget();
}

/** Call this before a step changes a field again. */
export function forgetValueOf(field: Element): void {
  for (const value of filledValues()) if (value.field === field) value.forget();
}

export function filledValues(): FilledValue[] {
  return [...values];
}
