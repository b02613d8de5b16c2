import { createListeners } from '../util/listeners.js';
import type { ListRoom } from './list-room.js';
import { type Listing, readTools } from './read-tools.js';
import type { Fault, Tool } from './tool.js';

/** In list changes of a document. */
export const MAX_CHANGES_PER_SECOND = 20;
/** How long a site's registry may take to list its tools. */
export const MAX_LISTING_MS = 2000;

/** A source's current list, vetted. */
export interface ToolList {
  tools(): readonly Tool[];
  faults(): readonly Fault[];
  onChange(listener: () => void): () => void;
  /** Tells the listeners only of a real change. */
  update(entries: readonly unknown[], faults?: readonly Fault[]): void;
}

export function createToolList(room?: ListRoom): ToolList {
  const changes = createListeners();
  let listing = readTools([]);

  function update(entries: readonly unknown[], reported: readonly Fault[] = []): void {
    const next = readTools(entries, listing.byJson);
    next.faults.push(...reported);
    if (room) room.admit(next, show);
    else show(next);
  }

  function show(next: Listing): void {
    const hasSameTools =
      next.tools.length === listing.tools.length && next.tools.every((tool, index) => tool === listing.tools[index]);
    if (hasSameTools && JSON.stringify(next.faults) === JSON.stringify(listing.faults)) return;
    listing = next;
    changes.emit();
  }

  return { tools: () => listing.tools, faults: () => listing.faults, onChange: changes.add, update };
}
