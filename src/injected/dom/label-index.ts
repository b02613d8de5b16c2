import { isCustomTag } from './elements.js';

const LABELABLE = [HTMLInputElement, HTMLButtonElement, HTMLSelectElement, HTMLTextAreaElement];

/**
 * Replaces the `labels` getter with a lookup in an index that lasts until the next microtask. The native getter scans
 * the whole document, which makes naming every control quadratic. This changes prototypes, so call it only in
 * pagewire's isolated world.
 */
export function installLabelCache(): void {
  const indexes = new Map<Node, Map<Element | null, HTMLLabelElement[]>>();

  function indexOf(root: Document | ShadowRoot): Map<Element | null, HTMLLabelElement[]> {
    const index = new Map<Element | null, HTMLLabelElement[]>();
    for (const label of root.querySelectorAll('label')) {
      const { control } = label;
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
    indexes.set(root, index);
    queueMicrotask(() => indexes.clear());
    return index;
  }

  function get(this: Element): HTMLLabelElement[] {
    const root = this.getRootNode() as Document | ShadowRoot;
    return (indexes.get(root) ?? indexOf(root)).get(this) ?? [];
  }

  for (const { prototype } of LABELABLE) Object.defineProperty(prototype, 'labels', { get });
  // A form-associated custom element has labels too, which the browser gives only to its `ElementInternals`.
  Object.defineProperty(HTMLElement.prototype, 'labels', {
    // A document that returns from the back/forward cache gets a new script in the same world.
    configurable: true,
    get(this: Element) {
      return isCustomTag(this.localName) ? get.call(this) : undefined;
    },
  });
}
