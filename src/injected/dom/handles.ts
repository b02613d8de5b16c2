// A step's target is more than an element: it is that element for as long as it is what the agent meant. A handle is a
// number for an element, as `elementIdOf` gives, with such a condition.
import { allocateElementId, elementById, elementIdOf } from './elements.js';
import { ItemIdentity } from './item-identity.js';
import { clearRowCache } from './rows.js';

interface HandleCondition {
  item: ItemIdentity;
  isValid(): boolean;
}

/** A step needs two or three at a time, and looks for a new one at each try. */
const MAX_LOCATED_HANDLES = 20;
/** For one element. An older reference to it fails. */
const MAX_REFERENCES_PER_ELEMENT = 8;

const located = new Map<number, HandleCondition>();
/** The newest is last. The map is weak, since an item keeps its row alive. */
const references = new WeakMap<Element, Map<number, ItemIdentity>>();
const handles = new Set<number>();
/** The last step's target, until the agent is given a reading. */
let lastTarget: number | undefined;
let afterUse: (() => void) | undefined;

/** The number that an agent is given for an element. It gets a new one when it has come to stand for another item. */
export function referenceIdFor(element: Element): number {
  const known = references.get(element) ?? new Map<number, ItemIdentity>();
  references.set(element, known);
  for (const [id, item] of [...known].reverse()) {
    if (!item.seemsSame()) continue;
    // The only card of a list is not known to be one until the list has a second.
    const fresh = item.mayJoinList ? new ItemIdentity(element) : undefined;
    if (fresh?.isInRow) known.set(id, fresh);
    return id;
  }
  return add(known, MAX_REFERENCES_PER_ELEMENT, element, new ItemIdentity(element));
}

/** A number for an element that was found by name, which is good while `isValid`. */
export function createHandle(element: Element, isValid: () => boolean): number {
  // A new item looks at the whole list, which the reading before the step has done already.
  return add(located, MAX_LOCATED_HANDLES, element, {
    item: currentItemOf(element) ?? new ItemIdentity(element),
    isValid,
  });
}

/** Whether the element is still what was meant. A plain number has no condition. */
export function isHandleValid(id: number): boolean {
  if (!handles.has(id)) return true;
  clearRowCache();
  return located.get(id)?.isValid() ?? itemIdentityOf(id)?.isSame() ?? false;
}

export function itemIdentityOf(id: number): ItemIdentity | undefined {
  const element = elementById(id);
  clearRowCache();
  return located.get(id)?.item ?? (element && references.get(element)?.get(id));
}

/** Call it as a step begins to use an element, so that its reference outlasts what the step does to its name. */
export function beginTargetUse(id: number, element: Element): void {
  endTargetUse();
  lastTarget = id;
  afterUse = currentItemOf(element)?.beforeUse();
}

/** Call it once the page has answered the step: before the next step, or before a reading. */
export function endTargetUse(): void {
  clearRowCache();
  afterUse?.();
  afterUse = undefined;
}

/** The agent has seen the page, so a later step without a target means the focus as it is there. */
export function forgetLastTarget(): void {
  lastTarget = undefined;
}

/** Whether the list has been reordered under the last step's target. */
export function hasLastTargetMoved(): boolean {
  return lastTarget !== undefined && (itemIdentityOf(lastTarget)?.hasMoved() ?? false);
}

/** A step without a target goes on in the field that the step before it took, and so means that field's item. */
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
