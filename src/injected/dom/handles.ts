// A step's target is more than an element: it is that element for as long as it is what the agent meant. A handle is a
// number for an element, as `numberOf` gives, with such a condition.
import { elementOf, newNumberFor, numberOf } from './elements.js';
import { Item } from './item.js';
import { forgetRows } from './rows.js';

interface Condition {
  item: Item;
  holds(): boolean;
}

/** A step needs two or three at a time, and looks for a new one at each try. */
const MOST_FOUND = 20;
/** For one element. An older reference to it fails. */
const MOST_REFERENCES = 8;

const found = new Map<number, Condition>();
/** The newest is last. The map is weak, since an item keeps its row alive. */
const references = new WeakMap<Element, Map<number, Item>>();
const handles = new Set<number>();
/** The last step's target, until the agent is given a reading. */
let lastTarget: number | undefined;
let afterUse: (() => void) | undefined;

/** The number that an agent is given for an element. It gets a new one when it has come to stand for another item. */
export function referenceTo(element: Element): number {
  const known = references.get(element) ?? new Map<number, Item>();
  references.set(element, known);
  for (const [id, item] of [...known].reverse()) {
    if (!item.seemsSame()) continue;
    // The only card of a list is not known to be one until the list has a second.
    const fresh = item.mayJoinList ? new Item(element) : undefined;
    if (fresh?.isInRow) known.set(id, fresh);
    return id;
  }
  return add(known, MOST_REFERENCES, element, new Item(element));
}

/** A number for an element that was found by name, which is good while `holds`. */
export function handleFor(element: Element, holds: () => boolean): number {
  // A new item looks at the whole list, which the reading before the step has done already.
  return add(found, MOST_FOUND, element, { item: currentItemOf(element) ?? new Item(element), holds });
}

/** Whether the element is still what was meant. A plain number has no condition. */
export function stillHolds(id: number): boolean {
  if (!handles.has(id)) return true;
  forgetRows();
  return found.get(id)?.holds() ?? itemOf(id)?.isSame() ?? false;
}

export function itemOf(id: number): Item | undefined {
  const element = elementOf(id);
  forgetRows();
  return found.get(id)?.item ?? (element && references.get(element)?.get(id));
}

/** Call it as a step begins to use an element, so that its reference outlasts what the step does to its name. */
export function beginUse(id: number, element: Element): void {
  endUse();
  lastTarget = id;
  afterUse = currentItemOf(element)?.beforeUse();
}

/** Call it once the page has answered the step: before the next step, or before a reading. */
export function endUse(): void {
  forgetRows();
  afterUse?.();
  afterUse = undefined;
}

/** The agent has seen the page, so a later step without a target means the focus as it is there. */
export function forgetLastTarget(): void {
  lastTarget = undefined;
}

/** Whether the list has been reordered under the last step's target. */
export function hasLastTargetMoved(): boolean {
  return lastTarget !== undefined && (itemOf(lastTarget)?.hasMoved() ?? false);
}

/** A step without a target goes on in the field that the step before it took, and so means that field's item. */
export function handleForFocus(focused: Element): number {
  const id = lastTarget;
  const item = id !== undefined && elementOf(id) === focused && focused.matches(':read-write') && itemOf(id);
  if (!item) return numberOf(focused);
  return add(found, MOST_FOUND, focused, { item, holds: () => !item.isReplaced() });
}

function currentItemOf(element: Element): Item | undefined {
  return [...(references.get(element)?.values() ?? [])].findLast((item) => item.isSame());
}

function add<Value>(entries: Map<number, Value>, most: number, element: Element, value: Value): number {
  const id = newNumberFor(element);
  handles.add(id);
  entries.set(id, value);
  for (const oldest of [...entries.keys()].slice(0, -most)) entries.delete(oldest);
  return id;
}
