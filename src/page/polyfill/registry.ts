import {
  POLYFILL_TOOLS,
  resolveToolHandler,
  type ToolHandler,
  type Untyped,
} from '../../injected/registry/dialects.js';
import { withRegistryEvents } from '../../injected/registry/handlers.js';
import { VALID_TOOL_NAME } from '../../injected/registry/registration-faults.js';
import { findToolMetadata, type ToolMetadata, toolMetadataTable } from '../../injected/registry/tool-metadata.js';
import { windowAndDescendants } from '../../injected/window-messages.js';
import { attempt } from '../../util/ignore.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { isInsecureOrigin } from '../../util/origin.js';
import { syncFormTools } from '../forms/form-tools.js';
import { DOCUMENT_GONE_MESSAGE, isDocumentGone } from '../frames/document-gone.js';
import { assertDocumentActive, type CallableTool, jsonClone, type PolyfillTool, throwDomException } from './common.js';
import { executePolyfillTool } from './execute.js';
import { shareExposedTools } from './exposed.js';
import { defineWebMcpClasses, ModelContextTool, waitForToolsUntil } from './interfaces.js';

interface AddOptions extends Partial<Pick<PolyfillTool, 'exposedTo' | 'isForm'>> {
  metadata?: ToolMetadata;
}

const LISTED_HINTS = ['readOnlyHint', 'untrustedContentHint', 'consequentialHint', 'debugging'];

function secureOrigins(urls: Iterable<string> = []): string[] {
  return [...urls].map((url) => {
    const parsed = attempt(() => new URL(url).origin) ?? '';
    const isSecure = /^https?:/.test(parsed) && !isInsecureOrigin(parsed);
    return isSecure ? parsed : throwDomException('SecurityError', `${url} is not a secure origin.`);
  });
}

/** The polyfill registries of all same-origin windows in the page, including this one. */
function sameOriginRegistries(): [Window, Untyped][] {
  // Also start from this window, because a frame in a shadow tree is not in its parent's `frames`.
  return [...new Set([top, window].flatMap(windowAndDescendants))].flatMap((each) => {
    const registry = attempt(() => (each.document as Untyped).modelContext);
    return registry?.[POLYFILL_TOOLS] ? [[each, registry]] : [];
  });
}

function sameOriginTools(): CallableTool[] {
  return sameOriginRegistries().flatMap(([window, registry]) => {
    const { document } = window;
    const owner = { window, origin, isGone: () => isDocumentGone(window, document) };
    return [...registry[POLYFILL_TOOLS]().values()].map((tool) => ({ ...tool, owner }));
  });
}

/**
 * Creates the polyfill's `document.modelContext`. It has the WebMCP draft's interface, and behaves as Chromium's does.
 */
export function createPolyfillRegistry(): EventTarget {
  const registry: Untyped = defineWebMcpClasses({
    registerTool,
    waitForToolsUntil,
    getTools,
    executeTool,
    ontoolchange: null,
    ontoolactivated: null,
    ontoolcancel: null,
    [POLYFILL_TOOLS]() {
      updateForms();
      return tools;
    },
  });
  const tools = new Map<string, PolyfillTool>();
  const { toolsExposedHere, notifyPeers } = shareExposedTools(tools, () =>
    registry.dispatchEvent(new Event('toolchange')),
  );

  function fireEverywhere(): void {
    for (const [, each] of sameOriginRegistries()) each.dispatchEvent(new Event('toolchange'));
  }

  function notifyChange(exposedTo: string[]): void {
    notifyPeers(exposedTo);
    queueMicrotask(fireEverywhere);
  }

  function assertNameAvailable(name: string): void {
    if (tools.has(name)) throwDomException('InvalidStateError', `The name "${name}" is taken.`);
    if (!VALID_TOOL_NAME.test(name))
      throwDomException('InvalidStateError', `The name "${name}" is not [\\w.-]{1,128}.`);
  }

  /** Adds a tool. Returns the function that withdraws it. */
  function add(
    entry: { name: string },
    handler: ToolHandler,
    { exposedTo = [], isForm, metadata }: AddOptions,
  ): () => void {
    const { name } = entry;
    const call = withRegistryEvents(registry, name, handler);
    assertNameAvailable(name);
    tools.set(name, { entry, exposedTo, call, isForm });
    toolMetadataTable().set(name, { ...metadata, call });
    notifyChange(exposedTo);
    return () => {
      tools.delete(name);
      toolMetadataTable().delete(name);
      notifyChange(exposedTo);
    };
  }

  async function registerTool(tool: Untyped, options?: Untyped): Promise<void> {
    const { title = '', description, inputSchema, outputSchema, annotations, execute } = tool;
    const { signal, exposedTo } = options ?? {};
    const name = `${tool.name}`;
    if (tool.name === undefined || description === undefined || typeof execute !== 'function')
      throw new TypeError('A tool needs a name, a description and execute.');
    assertDocumentActive();
    if (!signal?.aborted) findToolMetadata(name)?.giveWay?.();
    assertNameAvailable(name);
    if (description === '') throwDomException('InvalidStateError', 'A tool needs a description.');
    if (inputSchema !== undefined && (Object(inputSchema) !== inputSchema || !JSON.stringify(inputSchema)))
      throw new TypeError('inputSchema is not an object.');
    const hints = annotations && Object.fromEntries(LISTED_HINTS.map((hint) => [hint, Boolean(annotations[hint])]));
    const entry = jsonClone({
      name,
      title: `${title}`,
      description: `${description}`,
      inputSchema,
      // Chromium accepts a tool with any `outputSchema`, so an invalid one is dropped.
      outputSchema: isObject(outputSchema) ? attempt(() => jsonClone(outputSchema)) : undefined,
      annotations: hints,
    });
    signal?.throwIfAborted();
    const bound = resolveToolHandler({}, { execute: execute.bind(tool) }) as ToolHandler;
    // Async, so that a handler that throws synchronously still fires `toolactivated`.
    const handler: ToolHandler = async (input, stop) => await bound(input, stop);
    const withdraw = add(entry, handler, {
      exposedTo: secureOrigins(exposedTo),
      metadata: { annotations, outputSchema },
    });
    signal?.addEventListener('abort', withdraw);
    // Let `toolchange` fire before the promise resolves.
    await Promise.resolve();
    signal?.throwIfAborted();
  }

  async function getTools(options?: Untyped): Promise<ModelContextTool[]> {
    assertDocumentActive();
    const fromOrigins = secureOrigins(options?.fromOrigins);
    const crossOrigin = toolsExposedHere().filter(({ owner }) => fromOrigins.includes(owner.origin));
    return [...sameOriginTools(), ...crossOrigin]
      .map((tool) => new ModelContextTool(tool))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async function executeTool(listed: ModelContextTool, given: unknown = {}, options?: Untyped): Promise<string | null> {
    const { name, source = listed.window } = listed;
    const input = Object(given) === given && jsonClone(given);
    if (source === undefined || Object(input) !== input) throw new TypeError('executeTool needs a tool and an object.');
    assertDocumentActive();
    // After the check above, because a removed frame has no AbortController.
    const signal: AbortSignal = options?.signal ?? new AbortController().signal;
    signal.throwIfAborted();
    if (!source || source.closed) throwDomException('InvalidStateError', DOCUMENT_GONE_MESSAGE);
    const isListed = ({ entry, owner }: CallableTool): boolean => owner.window === source && entry.name === name;
    const tool = [...sameOriginTools(), ...toolsExposedHere()].find(isListed);
    if (!tool) throwDomException('UnknownError', `The tool "${name}" is not registered.`);
    return executePolyfillTool(tool, input as JsonObject, signal);
  }

  for (const type of ['toolchange', 'toolactivated', 'toolcancel'])
    registry.addEventListener(type, (event: Event) => registry[`on${type}`]?.(event));
  // Tell the remaining documents that this one's tools are going away.
  addEventListener('pagehide', () => {
    if (tools.size) fireEverywhere();
  });
  const updateForms = syncFormTools((entry, handler) => add(entry, handler, { isForm: true }));
  return registry;
}
