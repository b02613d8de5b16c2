import type { Annotations } from '../../core/tool.js';
import {
  POLYFILL_TOOLS,
  resolveToolHandler,
  type ToolHandler,
  type Untyped,
} from '../../injected/registry/dialects.js';
import { withRegistryEvents } from '../../injected/registry/handlers.js';
import { findToolMetadata, saveToolMetadata, type ToolMetadata } from '../../injected/registry/tool-metadata.js';
import type { JsonObject } from '../../util/json.js';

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
export async function registerWithMetadata(
  tool: ToolDefinition,
  options: RegisterOptions = {},
  metadata?: ToolMetadata,
): Promise<void> {
  const registry = (document as Untyped).modelContext;
  await registry.registerTool(tool, options);
  const handler = resolveToolHandler({}, tool) as ToolHandler;
  // pagewire's own registry has kept its way of calling already.
  const call = registry[POLYFILL_TOOLS] ? {} : { call: withRegistryEvents(registry, tool.name, handler) };
  saveToolMetadata(tool, options.signal, { ...call, ...metadata });
}

/** Takes the name back from a frame's tool, if one has it. */
export function registerOwnTool(
  tool: ToolDefinition,
  options?: RegisterOptions,
  metadata?: ToolMetadata,
): Promise<void> {
  findToolMetadata(tool.name)?.giveWay?.();
  return registerWithMetadata(tool, options, metadata);
}
