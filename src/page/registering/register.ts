import type { Annotations, JsonObject } from '../../core/tool.js';
import { chooseHandler, type Handler, type Loose } from '../reading/dialects.js';
import { run } from '../reading/found-tool.js';
import { type KnownTool, knownTool, knownTools } from '../reading/known-tools.js';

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
  await (document as Loose).modelContext.registerTool(tool, options);
  keepDetails(tool, options.signal, more);
}

export function keepDetails(tool: ToolDefinition, signal?: AbortSignal, more?: KnownTool): void {
  if (signal?.aborted) return;
  const { name, annotations, outputSchema } = tool;
  const table = knownTools();
  const known: KnownTool = {
    call: (input, stop) => run(chooseHandler({}, tool) as Handler, input, stop),
    annotations,
    outputSchema,
    ...table.get(name),
    ...more,
  };
  table.set(name, known);
  signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
}

/** Takes the name back from a frame's tool, if one has it. */
export function registerOwn(tool: ToolDefinition, options?: RegisterOptions, more?: KnownTool): Promise<void> {
  knownTool(tool.name)?.giveWay?.();
  return register(tool, options, more);
}
