// Gives custom elements the roles and states of their `ElementInternals`, as if they were attributes. An element's
// `getAttribute` is replaced for that, so that dom-accessibility-api sees them too. Use it only in an isolated world.
import type { AriaValues } from '../../core/inspection.js';
import { isObject } from '../../util/json.js';
import { askMainWorld, stateOfBit } from '../page-objects/channel.js';
import { stripInvisible } from './text.js';

/** The custom elements that one inspection looks up in the accessibility tree. The rest get the role of their name. */
export const MAX_ACCESSIBILITY_LOOKUPS = 50;
/** The characters of one value of an `ElementInternals`. */
export const MAX_INTERNALS_VALUE_LENGTH = 10_000;

const examined = new WeakSet<Element>();
/** For each name, the role that the accessibility tree gave an element whose internals were not found. */
const tagRoles = new Map<string, string | undefined>();
/** The names of which some element's internals were found. */
const matchedTags = new Set<string>();
let pending: Element[] = [];
let lookedUp: Element[] = [];
/** Counts microtask checkpoints. Values that were read since the last one are current. */
let epoch = 0;
let isEpochOpen = false;

/** Takes the defined custom elements of a document, and returns the names of those that have not been examined. */
export function findNewCustomElements(elements: Element[]): string[] {
  // An element that is not rendered waits, since the accessibility tree could not tell its role.
  pending = elements.filter((element) => !examined.has(element) && isRendered(element));
  return [...new Set(pending.map(({ localName }) => localName))];
}

/** See `InspectedScript`. */
export function matchInternals(tags: string[]): boolean {
  const likely = new Set(tags);
  for (const element of pending) examined.add(element);
  pending = pending.filter(({ localName }) => likely.has(localName));
  if (!pending.length) return false;
  const bits = Math.min(Number(askMainWorld('showInternalsKeys', true)) || 0, 30);
  const selectors = Array.from({ length: bits }, (_, bit) => `:state(${stateOfBit(bit)})`);
  pending = pending.filter((element) => {
    const key = selectors.reduce((sum, selector, bit) => sum + (element.matches(selector) ? 1 << bit : 0), 0);
    if (!key) return !isKnownToLackInternals(element.localName);
    setDefaults(element, createReader(key));
    matchedTags.add(element.localName);
    return false;
  });
  askMainWorld('showInternalsKeys', false);
  return pending.length > 0;
}

/** See `InspectedScript`. */
export function takeUnmatchedElements(): Element[] {
  for (const element of pending) if (tagRoles.get(element.localName)) useTagRole(element);
  const samples = new Map(pending.toReversed().map((element) => [element.localName, element]));
  const unknown = [...samples.values()].filter(({ localName }) => !tagRoles.has(localName));
  const withRole = pending.filter(({ localName }) => tagRoles.get(localName));
  lookedUp = (unknown.length ? unknown : withRole).slice(0, MAX_ACCESSIBILITY_LOOKUPS);
  const taken = new Set(lookedUp);
  pending = pending.filter((element) => !taken.has(element));
  return lookedUp;
}

/** See `InspectedScript`. */
export function setAriaValues(all: (AriaValues | null)[]): void {
  for (const [index, element] of lookedUp.entries()) {
    if (!all[index]) continue;
    const values = sanitize(all[index]);
    // Attributes can change, and are no part of the internals.
    for (const name of Object.keys(values))
      if (Element.prototype.hasAttribute.call(element, attributeOf(name))) delete values[name];
    if (!tagRoles.has(element.localName)) tagRoles.set(element.localName, values.role);
    setDefaults(element, () => values);
  }
}

/** Whether both slow searches have found nothing for this name, so that its new elements don't cause them again. */
function isKnownToLackInternals(tag: string): boolean {
  return tagRoles.has(tag) && !tagRoles.get(tag) && !matchedTags.has(tag);
}

function isRendered(element: Element): boolean {
  return element.checkVisibility() || getComputedStyle(element).display === 'contents';
}

function useTagRole(element: Element): void {
  const values = { role: tagRoles.get(element.localName) ?? '' };
  setDefaults(element, () => values);
}

function attributeOf(name: string): string {
  return name === 'role' ? name : `aria-${name}`;
}

/** Reads an element's internals whenever they are needed, so that they are current within a step too. */
function createReader(key: number): () => AriaValues {
  let values: AriaValues = {};
  let readAt: number | undefined;
  return () => {
    if (readAt === currentEpoch()) return values;
    readAt = epoch;
    const reply = askMainWorld('readInternals', key);
    if (isObject(reply)) values = sanitize(reply);
    return values;
  };
}

function currentEpoch(): number {
  if (!isEpochOpen)
    queueMicrotask(() => {
      isEpochOpen = false;
      epoch++;
    });
  isEpochOpen = true;
  return epoch;
}

function sanitize(claimed: Record<string, unknown>): AriaValues {
  const values: AriaValues = Object.create(null);
  for (const [name, value] of Object.entries(claimed))
    if (typeof value === 'string') values[name] = stripInvisible(value.slice(0, MAX_INTERNALS_VALUE_LENGTH));
  return values;
}

/** Gives an element a role and ARIA values in this world. As with internals in the browser, an attribute wins over them. */
export function setDefaults(element: Element, read: () => AriaValues): void {
  const defaultOf = (name: string): string | undefined =>
    name === 'role' || name.startsWith('aria-') ? read()[name.replace('aria-', '')] : undefined;
  element.getAttribute = (name) => Element.prototype.getAttribute.call(element, name) ?? defaultOf(name) ?? null;
  element.hasAttribute = (name) => element.getAttribute(name) !== null;
}
