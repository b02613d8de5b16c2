import { createListeners } from '../util/listeners.js';
import { type SanitizedTools, sanitizeTools } from './sanitize-tools.js';
import type { Tool, ToolListFault } from './tool.js';
import type { ToolListBudget } from './tool-list-budget.js';

/** How often per second a document reports that its tool list has changed. Faster changes are merged. */
export const MAX_CHANGES_PER_SECOND = 20;
/** How long a site's registry may take to list its tools. */
export const MAX_LISTING_MS = 2000;

/** Holds a source's current tools, validated, and notifies listeners when they change. */
export interface ToolList {
  tools(): readonly Tool[];
  faults(): readonly ToolListFault[];
  onChange(listener: () => void): () => void;
  /** Replaces the list with these untrusted entries. Listeners are notified only if something differs. */
  update(entries: readonly unknown[], faults?: readonly ToolListFault[]): void;
}

/** Creates an empty list. With a budget, its size counts toward the limit on all lists together. */
export function createToolList(budget?: ToolListBudget): ToolList {
  const changes = createListeners();
  let listing = sanitizeTools([]);

  function update(entries: readonly unknown[], reported: readonly ToolListFault[] = []): void {
    const next = sanitizeTools(entries, listing.byJson);
    next.faults.push(...reported);
    if (budget) budget.admit(next, show);
    else show(next);
  }

  function show(next: SanitizedTools): void {
    const hasSameTools =
      next.tools.length === listing.tools.length && next.tools.every((tool, index) => tool === listing.tools[index]);
    if (hasSameTools && JSON.stringify(next.faults) === JSON.stringify(listing.faults)) return;
    listing = next;
    changes.emit();
  }

  return { tools: () => listing.tools, faults: () => listing.faults, onChange: changes.add, update };
}
