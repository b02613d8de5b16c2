import type { JsonObject, Outcome, Tool } from '../../core/tool.js';
import type { Loose } from './dialects.js';

export type ToolCaller = (input: JsonObject, signal: AbortSignal) => Promise<Outcome>;

/** What pagewire's page code knows of a tool beyond what the registry lists. */
export interface KnownTool extends Pick<Tool, 'annotations' | 'outputSchema' | 'via' | 'mirrored' | 'hintsLost'> {
  /** Calls the tool past the registry, which would flatten its result and lose what it throws. */
  call?: ToolCaller;
  /** Withdraws a frame's tool, because this document wants the name. */
  giveWay?(): void;
}

/** Copies of the page code from different bundles meet under this key. */
const KEY = Symbol.for('pagewire.knownTools');
type Holder = { [KEY]?: Map<string, KnownTool> };

/** By document, because a frame's first two documents share a window. */
let hiddenTables: WeakMap<Document, Map<string, KnownTool>> | undefined;

/** Has this copy keep what it knows to itself, for code that the page did not ask for. */
export function hideKnownTools(): void {
  hiddenTables ??= new WeakMap();
}

export function knownTool(name: string, owner: Document = document): KnownTool | undefined {
  return (owner as Holder)[KEY]?.get(name) ?? hiddenTables?.get(owner)?.get(name);
}

/** The table, by tool name, for code that registers tools. Readers use `knownTool`, which adds nothing to the page. */
export function knownTools(): Map<string, KnownTool> {
  const holder = document as Holder;
  const table = (hiddenTables ? hiddenTables.get(document) : holder[KEY]) ?? new Map();
  if (hiddenTables) hiddenTables.set(document, table);
  else holder[KEY] = table;
  return table;
}

/** Adds to what is known of a tool that has just been registered, until the signal withdraws it. */
export function keepKnown(tool: Loose, signal: AbortSignal | undefined, more: KnownTool): void {
  if (signal?.aborted) return;
  const { name, annotations, outputSchema } = tool;
  const table = knownTools();
  const known: KnownTool = { annotations, outputSchema, ...table.get(name), ...more };
  table.set(name, known);
  signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
}
