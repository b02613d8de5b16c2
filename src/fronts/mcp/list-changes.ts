import type { PlacedTool } from '../../hub/directory.js';
import type { Hub } from '../../hub/hub.js';

/** A client lists again for each notice, so changes within this time share one. */
const COALESCE_MS = 50;

/** Calls `notify` when the list that clients see has really changed. Returns the function that stops. */
export function onListChange(hub: Hub, notify: () => void): () => void {
  let last = hub.listed();
  let timer: NodeJS.Timeout | undefined;
  const stopListening = hub.directory.onChange(() => {
    timer ??= setTimeout(() => {
      timer = undefined;
      const before = last;
      last = hub.listed();
      if (!isSameList(before, last)) notify();
    }, COALESCE_MS);
  });
  return () => {
    stopListening();
    clearTimeout(timer);
  };
}

function isSameList(before: readonly PlacedTool[], after: readonly PlacedTool[]): boolean {
  if (before.length !== after.length) return false;
  const known = new Map(before.map(({ listedName, tool }) => [listedName, tool]));
  return after.every(
    ({ listedName, tool }) =>
      known.get(listedName) === tool || JSON.stringify(known.get(listedName)) === JSON.stringify(tool),
  );
}
