import type { Annotations, JsonObject, Outcome, Route } from '../../core/tool.js';

/** What pagewire's page code knows of a tool beyond what the registry lists. */
export interface KnownTool {
  /** Calls the tool past the registry, which would flatten its result and lose what it throws. */
  call?(input: JsonObject, signal: AbortSignal): Promise<Outcome>;
  via?: Route;
  mirrored?: boolean;
  /** Withdraws a frame's tool, because this document wants the name. */
  giveWay?(): void;
  annotations?: Annotations;
  outputSchema?: JsonObject;
}

/** Copies of the page code from different bundles, and the injected reader, meet under this key. */
const KEY = Symbol.for('pagewire.knownTools');
type Holder = { [KEY]?: Map<string, KnownTool> };

export function knownTool(name: string, owner: Document = document): KnownTool | undefined {
  return (owner as Holder)[KEY]?.get(name);
}

/** The table, by tool name, for code that registers tools. Readers use `knownTool`, which adds nothing to the page. */
export function knownTools(): Map<string, KnownTool> {
  const holder = document as Holder;
  holder[KEY] ??= new Map();
  return holder[KEY];
}
