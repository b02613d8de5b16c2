import type { Outcome, Tool } from '../../core/tool.js';
import type { JsonObject } from '../../util/json.js';
import type { Untyped } from './dialects.js';

export type ToolCaller = (input: JsonObject, signal: AbortSignal) => Promise<Outcome>;

/** What pagewire's page code knows of a tool beyond what the registry lists. */
export interface ToolMetadata extends Pick<Tool, 'annotations' | 'outputSchema' | 'via' | 'mirrored' | 'hintsLost'> {
  /** Calls the tool past the registry, which would flatten its result and lose what it throws. */
  call?: ToolCaller;
  /** Withdraws a frame's tool, because this document wants the name. */
  giveWay?(): void;
}

/** Values by tool name, kept for each document, because a frame's first two documents share a window. */
export interface DocumentTable<Value> {
  /** Adds nothing to the page. */
  find(name: string, owner?: Document): Value | undefined;
  /** This document's values. Adds nothing to the page. */
  all(): ReadonlyMap<string, Value>;
  /** This document's values, for code that registers tools. */
  open(): Map<string, Value>;
}

let isPrivate = false;

/** Has this copy keep what it knows to itself, for code that the page did not ask for. */
export function keepMetadataPrivate(): void {
  isPrivate = true;
}

/** Copies of the page code from different bundles meet under the symbol of this name. */
export function createDocumentTable<Value>(symbolName: string): DocumentTable<Value> {
  const key = Symbol.for(symbolName);
  const privateTables = new WeakMap<Document, Map<string, Value>>();
  const shared = (owner: Untyped): Map<string, Value> | undefined => owner[key];
  const own = (): Map<string, Value> | undefined => (isPrivate ? privateTables.get(document) : shared(document));
  return {
    find: (name, owner = document) => shared(owner)?.get(name) ?? privateTables.get(owner)?.get(name),
    all: () => own() ?? new Map(),
    open() {
      const table = own() ?? new Map();
      if (isPrivate) privateTables.set(document, table);
      else (document as Untyped)[key] = table;
      return table;
    },
  };
}

export const { find: findToolMetadata, open: toolMetadataTable } =
  createDocumentTable<ToolMetadata>('pagewire.knownTools');

/** Adds to what is known of a tool that has just been registered, until the signal withdraws it. */
export function saveToolMetadata(tool: Untyped, signal: AbortSignal | undefined, more: ToolMetadata): void {
  if (signal?.aborted) return;
  const { name, annotations, outputSchema } = tool;
  const table = toolMetadataTable();
  const known: ToolMetadata = { annotations, outputSchema, ...table.get(name), ...more };
  table.set(name, known);
  signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
}
