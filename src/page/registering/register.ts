import type { Annotations, JsonObject } from '../../core/tool.js';
import { chooseHandler, type Handler, type Loose, OWN_TOOLS } from '../../injected/registry/dialects.js';
import { callAsRegistry } from '../../injected/registry/handlers.js';
import { type KnownTool, keepKnown, knownTool } from '../../injected/registry/known-tools.js';

/** What `document.modelContext.registerTool` takes. */
export interface ToolDefinition<Input = JsonObject> {
  name: string;
  title?: string;
  description: string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  annotations?: Annotations;
  execute(input: Input, options: { signal: AbortSignal }): unknown;
}

export interface RegisterOptions {
  /** Withdraws the tool. */
  signal?: AbortSignal;
  exposedTo?: string[];
}

/** Registers with the document's registry, whichever it is, and keeps for pagewire's readers what a registry drops. */
export async function register(tool: ToolDefinition, options: RegisterOptions = {}, more?: KnownTool): Promise<void> {
  const registry = (document as Loose).modelContext;
  await registry.registerTool(tool, options);
  const handler = chooseHandler({}, tool) as Handler;
  // pagewire's own registry has kept its way of calling already.
  const call = registry[OWN_TOOLS] ? {} : { call: callAsRegistry(registry, tool.name, handler) };
  keepKnown(tool, options.signal, { ...call, ...more });
}

/** Takes the name back from a frame's tool, if one has it. */
export function registerOwn(tool: ToolDefinition, options?: RegisterOptions, more?: KnownTool): Promise<void> {
  knownTool(tool.name)?.giveWay?.();
  return register(tool, options, more);
}
