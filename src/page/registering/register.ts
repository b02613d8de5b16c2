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

/** A WebMCP tool, as `document.modelContext.registerTool` takes it. */
export interface ToolDefinition<Input = JsonObject> {
  name: string;
  title?: string;
  description: string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  annotations?: Annotations;
  execute(input: Input, options: { signal: AbortSignal }): unknown;
}

/** The options of `registerTool`. `exposedTo` lists the other origins that may see and call the tool. */
export interface RegisterOptions {
  /** Aborting it withdraws the tool. */
  signal?: AbortSignal;
  exposedTo?: string[];
}

/** Registers a tool with `document.modelContext`, native or not, and records for pagewire what the registry drops. */
export async function registerWithMetadata(
  tool: ToolDefinition,
  options: RegisterOptions = {},
  metadata?: ToolMetadata,
): Promise<void> {
  const registry = (document as Untyped).modelContext;
  await registry.registerTool(tool, options);
  const handler = resolveToolHandler({}, tool) as ToolHandler;
  // The polyfill registry has already recorded a direct `call`.
  const call = registry[POLYFILL_TOOLS] ? {} : { call: withRegistryEvents(registry, tool.name, handler) };
  saveToolMetadata(tool, options.signal, { ...call, ...metadata });
}

/** Registers one of this document's own tools. If a tool mirrored from a frame has that name, it is withdrawn first. */
export function registerOwnTool(
  tool: ToolDefinition,
  options?: RegisterOptions,
  metadata?: ToolMetadata,
): Promise<void> {
  findToolMetadata(tool.name)?.giveWay?.();
  return registerWithMetadata(tool, options, metadata);
}
