// Finds elements by a CSS selector, for a `css=` target or a custom tool's script, or by a node.

import type { DocumentSearchResult, SelectorMatches, TargetMatches } from '../../core/injected-script.js';
import { attempt } from '../../util/ignore.js';
import { describeElement, describeElementWithPlace } from './describe.js';
import { editorAt } from './editor-parts.js';
import { documentAndShadowRoots, elementIdOf } from './elements.js';
import { createItemHandle } from './handles.js';
import { MAX_LISTED_MATCHES } from './name-matches.js';

/** Finds the matches of a `css=` target in the document and its shadow roots. Hidden ones count only if none is visible. */
export function locateBySelector(selector: string): DocumentSearchResult<TargetMatches> {
  const roots = documentAndShadowRoots();
  const all = bySelector(selector, roots);
  if (!all) return { result: { exact: [], near: [], isInvalid: true }, frames: [] };
  const visible = all.filter(isVisible);
  const matches = visible.length ? visible : all;
  const isOnly = matches.length === 1;
  const describe = isOnly ? describeElement : describeElementWithPlace;
  const exact = matches.map((element, index) => ({
    id: isOnly ? createItemHandle(editorAt(element)?.input ?? element) : elementIdOf(element),
    rank: Number(!visible.length),
    line: index < MAX_LISTED_MATCHES ? describe(element) : '',
    lacksRow: false,
  }));
  // A selector is written for one document, so frames are searched only where this one shows no match.
  const frames = visible.length ? [] : (bySelector('iframe, frame', roots) ?? []).filter(isVisible);
  return { result: { exact, near: [] }, frames: frames.map(elementIdOf) };
}

/**
 * Counts the elements for a CSS selector or a node, and gives the first and the first visible one. Undefined for an
 * invalid selector.
 */
export function queryElements(selectorOrNode: unknown): SelectorMatches | undefined {
  const all = typeof selectorOrNode === 'string' ? bySelector(selectorOrNode) : byNode(selectorOrNode);
  if (!all) return undefined;
  const visible = all.filter(isVisible);
  return {
    count: all.length,
    first: all[0] && elementIdOf(all[0]),
    visibleCount: visible.length,
    firstVisible: visible[0] && elementIdOf(visible[0]),
  };
}

function isVisible(element: Element): boolean {
  return (
    element.getClientRects().length > 0 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
  );
}

function bySelector(selector: string, roots: ParentNode[] = [document]): Element[] | undefined {
  return attempt(() => roots.flatMap((root) => [...root.querySelectorAll(selector)]));
}

/** The accessibility tree also has text nodes. Such a node stands for its parent element. */
function byNode(node: unknown): Element[] {
  const element = node instanceof Text ? node.parentElement : node;
  return element instanceof Element && element.isConnected ? [element] : [];
}
