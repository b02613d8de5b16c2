const LABELABLE = [HTMLInputElement, HTMLButtonElement, HTMLSelectElement, HTMLTextAreaElement];

/**
 * The browser searches the whole document for each `labels`, which would make naming every control quadratic. This
 * looks once for as long as a script runs. It changes prototypes, so it is only for a world that is pagewire's own.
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
}
