import { createListeners } from './listeners.js';
import { readTools } from './read-tools.js';
import type { Fault, Tool } from './tool.js';

/** A source's current list, vetted. */
export interface ToolList {
  tools(): readonly Tool[];
  faults(): readonly Fault[];
  onChange(listener: () => void): () => void;
  /** Tells the listeners only of a real change. */
  update(entries: readonly unknown[], faults?: readonly Fault[]): void;
}

export function createToolList(): ToolList {
  const changes = createListeners();
  let listing = readTools([]);
  let byJson = new Map<string, Tool>();

  function update(entries: readonly unknown[], reported: readonly Fault[] = []): void {
    const read = readTools(entries);
    // An unchanged tool stays the same object, so that what was worked out for it stays too.
    byJson = new Map(
      read.tools.map((tool) => {
        const json = JSON.stringify(tool);
        return [json, byJson.get(json) ?? tool];
      }),
    );
    const next = { tools: [...byJson.values()], faults: [...read.faults, ...reported] };
    const hasSameTools =
      next.tools.length === listing.tools.length && next.tools.every((tool, index) => tool === listing.tools[index]);
    if (hasSameTools && JSON.stringify(next.faults) === JSON.stringify(listing.faults)) return;
    listing = next;
    changes.emit();
  }

  return { tools: () => listing.tools, faults: () => listing.faults, onChange: changes.add, update };
}
