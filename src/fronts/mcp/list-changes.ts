import type { Tool } from '../../core/tool.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';

/** A client lists the tools again after each notification, so changes within this time share one. */
const COALESCE_MS = 50;

/** Calls `notify` when the tool list that clients see has really changed. Returns the function that stops listening. */
export function onToolListChange(hub: Hub, notify: () => void): () => void {
  const read = (): Map<string, Tool> =>
    new Map([
      ...hub.listedTools().map(({ listedName, tool }): [string, Tool] => [listedName, tool]),
      ...toolsDifferingByTab(hub).map(({ listedName, page, tool }): [string, Tool] => [
        `${listedName} ${page.id}`,
        tool,
      ]),
    ]);
  let last = read();
  let timer: NodeJS.Timeout | undefined;
  const stopListening = hub.registry.onChange(() => {
    timer ??= setTimeout(() => {
      timer = undefined;
      const before = last;
      last = read();
      if (!isSameList(before, last)) notify();
    }, COALESCE_MS);
  });
  return () => {
    stopListening();
    clearTimeout(timer);
  };
}

/**
 * The tools that differ from the same-named tool of the most recently active tab. A client lists its own tab's version.
 */
export function toolsDifferingByTab(hub: Hub): RegisteredTool[] {
  const listed = new Map(hub.listedTools().map(({ listedName, tool }) => [listedName, tool]));
  return hub.tools().filter(({ listedName, tool }) => !isSameTool(listed.get(listedName), tool));
}

function isSameList(before: Map<string, Tool>, after: Map<string, Tool>): boolean {
  return before.size === after.size && [...after].every(([key, tool]) => isSameTool(before.get(key), tool));
}

function isSameTool(a: Tool | undefined, b: Tool): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
