import type { Outcome, Tool } from '../../core/tool.js';
import type { JsonObject } from '../../util/json.js';
import type { Untyped } from './dialects.js';

/** Calls one page tool and resolves to its outcome. */
export type ToolCaller = (input: JsonObject, signal: AbortSignal) => Promise<Outcome>;

/**
 * What pagewire's page code records about a tool beyond what the registry lists. Copies of the page script share these
 * objects, so the member names must not change.
 */
export interface ToolMetadata extends Pick<Tool, 'annotations' | 'outputSchema' | 'via' | 'mirrored' | 'hintsLost'> {
  /** Calls the handler directly. The registry would turn its result into a string and discard what it throws. */
  call?: ToolCaller;
  /** Withdraws a tool mirrored from a frame, because this document is registering its own with that name. */
  giveWay?(): void;
}

/**
 * A map from tool names to values. It is stored on the document, because a frame's first two documents share a window.
 */
export interface DocumentTable<Value> {
  /** Looks up one tool, without adding a table to the page. */
  find(name: string, owner?: Document): Value | undefined;
  /** All of this document's values, without adding a table to the page. */
  all(): ReadonlyMap<string, Value>;
  /** This document's table for writing. It is created if necessary. */
  open(): Map<string, Value>;
}

let isPrivate = false;

/**
 * Keeps this bundle's tables off the `document` object. For code that pagewire injects, which the page should not see.
 */
export function keepMetadataPrivate(): void {
  isPrivate = true;
}

/** Creates a per-document table. Copies of this code in different bundles share it under `Symbol.for(symbolName)`. */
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

const metadata = createDocumentTable<ToolMetadata>('pagewire.knownTools');

/** Looks up by name what pagewire has recorded about a tool of this document, or of another. */
export const findToolMetadata = metadata.find;
/** Returns this document's map from tool names to what pagewire has recorded about them, for writing. */
export const toolMetadataTable = metadata.open;

/** Records metadata for a tool that has just been registered, until the signal withdraws the tool. */
export function saveToolMetadata(tool: Untyped, signal: AbortSignal | undefined, more: ToolMetadata): void {
  if (signal?.aborted) return;
  const { name, annotations, outputSchema } = tool;
  const table = toolMetadataTable();
  const known: ToolMetadata = { annotations, outputSchema, ...table.get(name), ...more };
  table.set(name, known);
  signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
}
