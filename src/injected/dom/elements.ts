// The numbers by which pagewire knows this document's elements, and the tree as it is drawn.

/** In that are searched for listeners. */
export const MAX_SHADOW_ROOTS = 300;

const ids = new WeakMap<Element, number>();
const elements: WeakRef<Element>[] = [];

export function elementIdOf(element: Element): number {
  if (!ids.has(element)) ids.set(element, allocateElementId(element));
  return ids.get(element) as number;
}

/** An element may have several numbers. */
export function allocateElementId(element: Element): number {
  return elements.push(new WeakRef(element)) - 1;
}

/** Nothing once it has left the document. */
export function elementById(id: number): Element | undefined {
  const element = elements[id]?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

export function documentAndShadowRoots(): (Document | ShadowRoot)[] {
  const found: (Document | ShadowRoot)[] = [document];
  for (const root of found) {
    for (const { shadowRoot } of root.querySelectorAll('*'))
      if (shadowRoot && found.length <= MAX_SHADOW_ROOTS) found.push(shadowRoot);
  }
  return found;
}

export function renderedChildren(element: Element): Iterable<Node> {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  if (element instanceof HTMLFormElement) return Reflect.get(Node.prototype, 'childNodes', element);
  return (element.shadowRoot ?? element).childNodes;
}

/** The element and all that it is drawn in, innermost first. */
export function selfAndAncestors(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let each: Element | undefined = element; each; ) {
    ancestors.push(each);
    each = each.assignedSlot ?? each.parentElement ?? (each.parentNode as ShadowRoot | null)?.host;
  }
  return ancestors;
}

export function elementAtPoint(x: number, y: number): Element | undefined {
  return innermost((root) => root.elementFromPoint(x, y));
}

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

export function isFrameElement(element: Element): boolean {
  return element.localName === 'iframe' || element.localName === 'frame';
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  return [...((('labels' in element && !(element instanceof HTMLFormElement) && element.labels) || []) as [])];
}
