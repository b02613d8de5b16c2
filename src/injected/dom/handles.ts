// A handle is an element id with a validity condition. Pages reuse elements for other items, so a step may use its
// target only while that still is what the agent meant.
import { allocateElementId, elementById, elementIdOf } from './elements.js';
import { ItemIdentity } from './item-identity.js';
import { clearRowCache } from './rows.js';

interface HandleCondition {
  item: ItemIdentity;
  isValid(): boolean;
}

/** A step needs two or three handles at a time, and creates a new one at each retry. */
const MAX_LOCATED_HANDLES = 20;
/** When an element gets more references than this, its oldest becomes invalid. */
const MAX_REFERENCES_PER_ELEMENT = 8;

const located = new Map<number, HandleCondition>();
/** Each element's references, newest last. A WeakMap, because an `ItemIdentity` holds its row strongly. */
const references = new WeakMap<Element, Map<number, ItemIdentity>>();
const handles = new Set<number>();
/** The last step's target. It is cleared when the agent gets a snapshot. */
let lastTarget: number | undefined;
let afterUse: (() => void) | undefined;

/** The id behind a reference such as `e7`. An element gets a new one when the page has reused it for another item. */
export function referenceIdFor(element: Element): number {
  const known = references.get(element) ?? new Map<number, ItemIdentity>();
  references.set(element, known);
  for (const [id, item] of [...known].reverse()) {
    if (!item.seemsSame()) continue;
    // A list's only card is not recognized as a row until the list has a second, so look again.
    const fresh = item.mayJoinList ? new ItemIdentity(element) : undefined;
    if (fresh?.isInRow) known.set(id, fresh);
    return id;
  }
  return add(known, MAX_REFERENCES_PER_ELEMENT, element, new ItemIdentity(element));
}

/** Creates an id for an element that was located by name. It can be used while `isValid` returns true. */
export function createHandle(element: Element, isValid: () => boolean): number {
  // Reuse the last snapshot's identity if there is one, because creating another scans the whole list.
  return add(located, MAX_LOCATED_HANDLES, element, {
    item: currentItemOf(element) ?? new ItemIdentity(element),
    isValid,
  });
}

/** Creates an id for an element that was located by a point or a selector. It is valid until its row shows another item. */
export function createItemHandle(element: Element): number {
  const item = new ItemIdentity(element);
  return add(located, MAX_LOCATED_HANDLES, element, { item, isValid: () => !item.isReplaced() });
}

/** Whether a handle's element still is what the agent meant. A plain element id is always valid. */
export function isHandleValid(id: number): boolean {
  if (!handles.has(id)) return true;
  clearRowCache();
  return located.get(id)?.isValid() ?? itemIdentityOf(id)?.isSame() ?? false;
}

/** The item that a handle's element belonged to when the handle was made. Undefined for a plain element id. */
export function itemIdentityOf(id: number): ItemIdentity | undefined {
  const element = elementById(id);
  clearRowCache();
  return located.get(id)?.item ?? (element && references.get(element)?.get(id));
}

/**
 * Call this when a step starts to use an element, so that its reference survives if the step changes the element's
 * name.
 */
export function beginTargetUse(id: number, element: Element): void {
  endTargetUse();
  lastTarget = id;
  afterUse = currentItemOf(element)?.beforeUse();
}

/** Call this once the page has reacted to a step: before the next step, or before a snapshot. */
export function endTargetUse(): void {
  clearRowCache();
  afterUse?.();
  afterUse = undefined;
}

/** Call this at a snapshot. After it, a step without a target means whichever element is focused. */
export function forgetLastTarget(): void {
  lastTarget = undefined;
}

/** Whether the list that contains the last step's target has been reordered since. */
export function hasLastTargetMoved(): boolean {
  return lastTarget !== undefined && (itemIdentityOf(lastTarget)?.hasMoved() ?? false);
}

/**
 * The id for a step without a target. If the focus is still in the last step's field, it is bound to that field's item.
 */
export function createFocusHandle(focused: Element): number {
  const id = lastTarget;
  const item = id !== undefined && elementById(id) === focused && focused.matches(':read-write') && itemIdentityOf(id);
  if (!item) return elementIdOf(focused);
  return add(located, MAX_LOCATED_HANDLES, focused, { item, isValid: () => !item.isReplaced() });
}

function currentItemOf(element: Element): ItemIdentity | undefined {
  return [...(references.get(element)?.values() ?? [])].findLast((item) => item.isSame());
}

function add<Value>(entries: Map<number, Value>, limit: number, element: Element, value: Value): number {
  const id = allocateElementId(element);
  handles.add(id);
  entries.set(id, value);
  for (const oldest of [...entries.keys()].slice(0, -limit)) entries.delete(oldest);
  return id;
}
