// Collects and reads the `ElementInternals` of a page's custom elements. It runs in the page's own world.
import type { AriaValues } from '../../core/inspection.js';
import { attempt } from '../../util/ignore.js';
import { splitWords } from '../../util/text.js';
import { documentAndShadowRoots } from '../dom/elements.js';
import { stateOfBit } from './channel.js';

const PROPERTIES = splitWords(`role ariaLabel ariaChecked ariaPressed ariaSelected ariaExpanded ariaDisabled ariaCurrent
  ariaRequired ariaReadOnly ariaInvalid ariaHasPopup ariaModal ariaLevel ariaPlaceholder ariaValueNow ariaValueText
  ariaSort ariaRowCount ariaRowIndex ariaRowSpan ariaColCount ariaColIndex ariaColSpan ariaSetSize ariaPosInSet`);

/** By key, which starts at 1. The references are weak, since an `ElementInternals` keeps its element alive. */
const byKey = new Map<number, WeakRef<ElementInternals>>();
const known = new WeakSet<ElementInternals>();
let lastKey = 0;

/** Keeps those of the values that are `ElementInternals`. */
export function addInternals(values: unknown[]): void {
  for (const value of values) {
    if (!(value instanceof ElementInternals) || known.has(value)) continue;
    known.add(value);
    byKey.set(++lastKey, new WeakRef(value));
  }
}

/** See `PageObjects`. */
export function findInternalsInProperties(tags: string[]): string[] {
  const likely = new Set(tags.filter((tag) => mayUseInternals(customElements.get(tag))));
  if (likely.size)
    documentAndShadowRoots((element) => {
      if (!likely.has(element.localName)) return;
      // Descriptors give the values without running the page's getters.
      addInternals(Reflect.ownKeys(element).map((key) => Object.getOwnPropertyDescriptor(element, key)?.value));
    });
  return [...likely];
}

/** Judges by the source of a class and its ancestors, which spares most pages a search of the heap. */
function mayUseInternals(elementClass: CustomElementConstructor | undefined): boolean {
  // The element is from a scoped registry.
  if (!elementClass) return true;
  for (let each = elementClass; typeof each === 'function' && each !== HTMLElement; each = Object.getPrototypeOf(each))
    if (
      /internals(?![a-z])|formAssociated/.test(
        Function.prototype.toString.call(each).replaceAll('Internals', 'internals'),
      )
    )
      return true;
  return 'formAssociated' in elementClass;
}

/** See `MainWorldRequests`. */
export function showInternalsKeys(isShown: boolean): number {
  const bits = lastKey ? lastKey.toString(2).length : 0;
  for (const [key, reference] of byKey) {
    const states = attempt(() => reference.deref()?.states);
    if (!states) byKey.delete(key);
    for (let bit = 0; bit < bits; bit++) if (key & (1 << bit)) states?.[isShown ? 'add' : 'delete'](stateOfBit(bit));
  }
  return bits;
}

export function readInternals(key: number): AriaValues | undefined {
  const internals = byKey.get(key)?.deref();
  if (!internals) return undefined;
  const values: AriaValues = {};
  for (const property of PROPERTIES) {
    const value = internals[property as 'role'];
    if (value) values[property.replace('aria', '').toLowerCase()] = value;
  }
  const labels = internals.ariaLabelledByElements;
  if (labels?.length) values.label = labels.map((label) => label.ariaLabel ?? label.textContent).join(' ');
  return values;
}
