type Child = Node | string | false | undefined;

/** Attributes for a scrollable box. Safari does not make one keyboard-focusable by default. */
export const SCROLLABLE = { tabindex: '0' };

/**
 * Creates an element with attributes and children. It parses no markup, so it is safe for any text and under Trusted
 * Types.
 */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | undefined> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** Creates one of the chat's buttons. `part` is its CSS shadow part, by which a site styles it. */
export function createButton(part: string, text: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(h('button', { type: 'button', part: `button ${part}` }, text), { onclick });
}

/**
 * Updates the children of `parent`, from index `start`, to match `fresh`. It reuses nodes where it can, which preserves
 * a selection.
 */
export function patchChildren(parent: Node, fresh: Node[], start = 0): void {
  let old: ChildNode | null = parent.childNodes[start] ?? null;
  for (const node of fresh) {
    const current = old;
    old = old?.nextSibling ?? null;
    if (!current) parent.appendChild(node);
    else if (current.isEqualNode(node)) continue;
    else if (current instanceof Text && node instanceof Text && node.data.startsWith(current.data))
      current.appendData(node.data.slice(current.length));
    else if (current.cloneNode().isEqualNode(node.cloneNode())) patchChildren(current, [...node.childNodes]);
    else current.replaceWith(node);
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}
