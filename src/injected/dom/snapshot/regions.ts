// Recognizes the parts that a site repeats on its pages.
import type { SnapshotBlock } from './nodes.js';

/** What to call this block if it is a header, a menu or a footer. */
export function regionNameOf({ element }: SnapshotBlock): string | undefined {
  return element.localName === 'nav' ? 'menu' : undefined;
}
