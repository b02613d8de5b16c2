// Makes the closed shadow roots that the driver has found behave as open ones. It patches prototypes, so that every
// caller sees them. Only an isolated world is given any, and a page without them pays nothing.
import { MAX_CLOSED_ROOTS } from '../../core/inspection.js';
import { documentAndShadowRoots, elementAtPoint, focusedElement, isCustomTag, selfAndAncestors } from './elements.js';
import { gapNote, type SnapshotNote } from './snapshot/nodes.js';
import { normalizeWhitespace } from './text.js';

/** How many names of elements a note lists. */
const MAX_LISTED_TAGS = 5;

const closedRoots = new WeakMap<Node, ShadowRoot>();
let isPatched = false;
/** How many closed roots the document had at the latest survey. Undefined where no debugger makes surveys. */
let surveyedCount: number | undefined;

/** From now on, the host's `shadowRoot`, its children's `assignedSlot` and events' `composedPath()` show this root. */
export function addClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  if (!isPatched) patchPrototypes();
  isPatched = true;
}

export function setSurveyedRootCount(count: number): void {
  surveyedCount = count;
}

/** Whether the node is in a closed shadow root, directly or through other roots. */
export function isInClosedRoot(node: Node): boolean {
  const root = node.getRootNode();
  return root instanceof ShadowRoot && (root.mode === 'closed' || isInClosedRoot(root.host));
}

/** Says where a document has closed shadow roots that a snapshot lacks. */
export function notesOnUnreadRoots(): SnapshotNote[] {
  if (surveyedCount !== undefined)
    return surveyedCount > MAX_CLOSED_ROOTS
      ? [
          gapNote(
            `The page has over ${MAX_CLOSED_ROOTS} closed shadow roots, and the rest are left out. Take a screenshot.`,
          ),
        ]
      : [];
  const tags = new Set<string>();
  documentAndShadowRoots((element) => {
    if (seemsClosedHost(element)) tags.add(`<${normalizeWhitespace(element.localName.slice(0, 60))}>`);
  });
  const listed = [...tags].slice(0, MAX_LISTED_TAGS).join(', ') + (tags.size > MAX_LISTED_TAGS ? ' and others' : '');
  return tags.size
    ? [gapNote(`What ${listed} may show in a closed shadow root is left out: only a browser's debugger can read it.`)]
    : [];
}

/** Whether a custom element takes up room although it has no content that a script can see. */
function seemsClosedHost(element: Element): boolean {
  if (!isCustomTag(element.localName) || element.shadowRoot || !element.matches(':defined')) return false;
  if (element.firstElementChild || element.textContent?.trim()) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

function patchPrototypes(): void {
  extendGetter(Element.prototype, 'shadowRoot', (host) => closedRoots.get(host));
  for (const { prototype } of [Element, Text]) extendGetter(prototype, 'assignedSlot', closedSlotOf);
  const { composedPath } = Event.prototype;
  Event.prototype.composedPath = function (this: Event): EventTarget[] {
    const path = composedPath.call(this);
    const [outer] = path;
    if (!(outer instanceof Element) || !path.some((each) => closedRoots.has(each as Node))) return path;
    const inner = closedRoots.has(outer) && likelyTargetOf(this);
    const target = inner && selfAndAncestors(inner).includes(outer) ? inner : outer;
    return [...selfAndAncestors(target), document, window];
  };
}

/** Makes a getter fall back to `lookUp` where the browser gives null. */
function extendGetter(prototype: Node, name: string, lookUp: (node: Node) => Node | undefined): void {
  const native = Object.getOwnPropertyDescriptor(prototype, name)?.get;
  Object.defineProperty(prototype, name, {
    get(this: Node) {
      return native?.call(this) ?? lookUp(this) ?? null;
    },
  });
}

/** The slot of each assigned node, by root. It lasts until the next microtask, and keeps a long slotted list linear. */
const slotIndexes = new Map<ShadowRoot, Map<Node, HTMLSlotElement>>();

function closedSlotOf(node: Node): HTMLSlotElement | undefined {
  const root = node.parentNode && closedRoots.get(node.parentNode);
  if (!root) return undefined;
  if (!slotIndexes.has(root)) {
    if (!slotIndexes.size) queueMicrotask(() => slotIndexes.clear());
    const slots = [...root.querySelectorAll('slot')].filter((slot) => slot instanceof HTMLSlotElement);
    slotIndexes.set(root, new Map(slots.flatMap((slot) => slot.assignedNodes().map((each) => [each, slot] as const))));
  }
  return slotIndexes.get(root)?.get(node);
}

/**
 * A listener outside a closed root is not told an event's target. The guards have to block events at the window, before
 * the page's listeners, so they find it as the browser did: by a hit test or by the focus.
 */
function likelyTargetOf(event: Event): Element | undefined {
  const isKeyClick = event instanceof PointerEvent && !event.pointerType;
  if (event instanceof MouseEvent && !isKeyClick) return elementAtPoint(event.clientX, event.clientY);
  return event instanceof UIEvent ? focusedElement() : undefined;
}
