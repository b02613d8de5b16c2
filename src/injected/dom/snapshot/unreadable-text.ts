// Says where a page has text in the color of its background. The text itself stays out of a reading, since that is how
// pages hide instructions for a model. A developer has to learn of it all the same, as with a faulty dark theme.
import { ELEMENT_MARK } from '../../../core/injected-script.js';
import { elementIdOf } from '../elements.js';
import type { SnapshotNote } from './nodes.js';
import { selectorWithPlace } from './source-selector.js';

const MAX_NAMED_ELEMENTS = 3;

export function notesOnUnreadableText(elements: ReadonlySet<Element>): SnapshotNote[] {
  const bySelector = new Map<string, Element>();
  for (const element of elements) {
    if (bySelector.size >= MAX_NAMED_ELEMENTS) break;
    const selector = selectorWithPlace(element);
    if (!bySelector.has(selector)) bySelector.set(selector, element);
  }
  const named = [...bySelector].map(([selector, element]) => `${ELEMENT_MARK}${elementIdOf(element)} ${selector}`);
  const more = elements.size > named.length ? `; and ${elements.size - named.length} more` : '';
  const text = `Text in the color of its background can't be seen, and is left out: ${named.join('; ')}${more}.`;
  return named.length ? [{ kind: 'note', text }] : [];
}
