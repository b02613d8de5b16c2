// The numeric ids by which pagewire refers to this document's elements, and helpers that walk the rendered (flat) tree.
// They see the closed shadow roots that closed-roots.ts has been given.

const ids = new WeakMap<Element, number>();
const onlyChildren = new WeakMap<Element, Element>();
const elements: WeakRef<Element>[] = [];

/** The element's numeric id in this document, which is assigned on first use. */
export function elementIdOf(element: Element): number {
  if (!ids.has(element)) ids.set(element, allocateElementId(element));
  return ids.get(element) as number;
}

/** Assigns another id to an element. One element can have several, such as one for each handle. */
export function allocateElementId(element: Element): number {
  return elements.push(new WeakRef(element)) - 1;
}

/** The element with this id, or undefined once it has been removed from the document. */
export function elementById(id: number): Element | undefined {
  const element = elements[id]?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

/** The document, followed by its known shadow roots. `visit` is called with each element in them. */
export function documentAndShadowRoots(visit?: (element: Element) => void): (Document | ShadowRoot)[] {
  const found: (Document | ShadowRoot)[] = [document];
  for (const root of found) {
    const all = root.querySelectorAll('*');
    // An index takes half the time of the list's iterator.
    for (let index = 0, { length } = all; index < length; index++) {
      const element = all[index] as Element;
      const { shadowRoot } = element;
      // A form's field can be named "shadowRoot".
      if (shadowRoot instanceof ShadowRoot) found.push(shadowRoot);
      visit?.(element);
    }
  }
  return found;
}

/**
 * The child nodes that the browser renders: a slot's assigned nodes, a shadow root's children, a closed `<details>`'s
 * summary.
 */
export function renderedChildren(element: Element): Iterable<Node> {
  const only = onlyChildren.get(element);
  if (only) return [only];
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  if (element instanceof HTMLFormElement) return Reflect.get(Node.prototype, 'childNodes', element);
  // Following the siblings takes half the time of iterating over `childNodes`. A form's field can be named "nextSibling".
  const parent = element.shadowRoot ?? element;
  const children: Node[] = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (child instanceof HTMLFormElement) return parent.childNodes;
    children.push(child);
  }
  return children;
}

/** Makes `renderedChildren` lead from `outer` to its descendant `inner`, and to nothing else in it. */
export function reduceToDescendant(outer: Element, inner: Element): void {
  for (let child = inner; child !== outer && child.parentElement; child = child.parentElement)
    onlyChildren.set(child.parentElement, child);
}

/** The element and its ancestors in the rendered tree, across slots and shadow roots, innermost first. */
export function selfAndAncestors(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let each: Element | undefined = element; each; ) {
    ancestors.push(each);
    each = each.assignedSlot ?? each.parentElement ?? (each.parentNode as ShadowRoot | null)?.host;
  }
  return ancestors;
}

/** `document.elementFromPoint`, descending into shadow roots. */
export function elementAtPoint(x: number, y: number): Element | undefined {
  return innermost((root) => root.elementFromPoint(x, y));
}

/** `document.activeElement`, descending into shadow roots. */
export function focusedElement(): Element {
  return innermost((root) => root.activeElement) ?? document.documentElement;
}

function innermost(pick: (root: DocumentOrShadowRoot) => Element | null): Element | undefined {
  let element = pick(document) ?? undefined;
  for (;;) {
    const inner = element?.shadowRoot && pick(element.shadowRoot);
    if (!inner || inner === element || inner.getRootNode() !== element?.shadowRoot) return element;
    element = inner;
  }
}

/** Whether this is the name of a custom element. A form's `localName` may be a field of that name. */
export function isCustomTag(localName: unknown): boolean {
  return typeof localName === 'string' && localName.includes('-');
}

export function isFrameElement(element: Element): boolean {
  return element.localName === 'iframe' || element.localName === 'frame';
}

/** The `<label>` elements of a form control. Empty for any other element. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  return [...((('labels' in element && !(element instanceof HTMLFormElement) && element.labels) || []) as [])];
}

/** The boxes of a text's lines, or of all that is inside an element. */
export function contentBoxesOf(node: Node): DOMRect[] {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}
