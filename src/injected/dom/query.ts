// Elements as a script names them: by a CSS selector, or as a node.

import type { SelectorMatches } from '../../core/injected-script.js';
import { attempt } from '../../util/ignore.js';
import { elementIdOf } from './elements.js';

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

/** An accessibility tree names text too, which stands for its element. */
function byNode(node: unknown): Element[] {
  const element = node instanceof Text ? node.parentElement : node;
  return element instanceof Element && element.isConnected ? [element] : [];
}
