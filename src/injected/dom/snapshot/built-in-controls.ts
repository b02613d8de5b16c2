// Controls that the browser draws or handles without a rendered element of their own.
import { normalizeWhitespace } from '../text.js';
import type { SnapshotBlock } from './nodes.js';

const NONE: readonly SnapshotBlock[] = [];

/** The links of an image's map, or the summary that a `<details>` without one gets from the browser. */
export function builtInControlsOf(element: Element, tag: string): readonly SnapshotBlock[] {
  if (tag === 'details')
    return element.querySelector(':scope > summary') ? NONE : [control(element, 'button', 'Details')];
  if (tag !== 'img' || !element.hasAttribute('usemap')) return NONE;
  const name = CSS.escape((element as HTMLImageElement).useMap.slice(1));
  const map = (element.getRootNode() as ParentNode).querySelector(`map:is([name="${name}"], [id="${name}"])`);
  return [...(map?.querySelectorAll<HTMLAreaElement>('area[href]') ?? [])].map((area) =>
    control(area, 'link', normalizeWhitespace(area.ariaLabel || area.alt || area.title)),
  );
}

function control(element: Element, role: string, name: string): SnapshotBlock {
  return { kind: 'block', shape: 'spaced', element, nodes: [{ kind: 'control', element, role, name, text: '' }] };
}
