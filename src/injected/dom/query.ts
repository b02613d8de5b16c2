// Finds elements the way a custom tool's script refers to them: by CSS selector or by node.

import type { SelectorMatches } from '../../core/injected-script.js';
import { attempt } from '../../util/ignore.js';
import { elementIdOf } from './elements.js';

/**
 * Counts the elements for a CSS selector or a node, and gives the first and the first visible one. Undefined for an
 * invalid selector.
 */
export function queryElements(selectorOrNode: unknown): SelectorMatches | undefined {
  const all = typeof selectorOrNode === 'string' ? bySelector(selectorOrNode) : byNode(selectorOrNode);
  if (!all) return undefined;
  const visible = all.filter(
    (each) => each.getClientRects().length && each.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
  return {
    count: all.length,
    first: all[0] && elementIdOf(all[0]),
    visibleCount: visible.length,
    firstVisible: visible[0] && elementIdOf(visible[0]),
  };
}

function bySelector(selector: string): Element[] | undefined {
  return attempt(() => [...document.querySelectorAll(selector)]);
}

/** The accessibility tree also has text nodes. Such a node stands for its parent element. */
function byNode(node: unknown): Element[] {
  const element = node instanceof Text ? node.parentElement : node;
  return element instanceof Element && element.isConnected ? [element] : [];
}
