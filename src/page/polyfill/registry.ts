import { isInsecureOrigin } from '../../core/page.js';
import { isObject, type JsonObject } from '../../core/tool.js';
import { chooseHandler, type Handler, type Loose, OWN_TOOLS } from '../../injected/registry/dialects.js';
import { callAsRegistry } from '../../injected/registry/handlers.js';
import { type KnownTool, knownTool, knownTools } from '../../injected/registry/known-tools.js';
import { STANDARD_NAME } from '../../injected/registry/refusals.js';
import { windowsFrom } from '../../injected/windows.js';
import { attempt } from '../../util/ignore.js';
import { followForms } from '../forms/follow.js';
import { GONE, hasLeft } from '../frames/gone.js';
import { callReachable } from './execute.js';
import { shareExposed } from './exposed.js';
import { defineInterfaces, Tool, waitForToolsUntil } from './interfaces.js';
import { assertActive, copy, type Reachable, type Registered, refuse } from './registered.js';

interface Adding extends Partial<Pick<Registered, 'exposedTo' | 'isForm'>> {
  known?: KnownTool;
}

const LISTED_HINTS = ['readOnlyHint', 'untrustedContentHint', 'consequentialHint', 'debugging'];

function secureOrigins(urls: Iterable<string> = []): string[] {
  return [...urls].map((url) => {
    const parsed = attempt(() => new URL(url).origin) ?? '';
    const isSecure = /^https?:/.test(parsed) && !isInsecureOrigin(parsed);
    return isSecure ? parsed : refuse('SecurityError', `${url} is not a secure origin.`);
  });
}

/** The registries like this one that this document can reach, its own among them. */
function sameOriginRegistries(): [Window, Loose][] {
  // A frame in a shadow tree is not among its parent's frames.
  return [...new Set([top, window].flatMap(windowsFrom))].flatMap((home) => {
    const registry = attempt(() => (home.document as Loose).modelContext);
    return registry?.[OWN_TOOLS] ? [[home, registry]] : [];
  });
}

function sameOriginTools(): Reachable[] {
  return sameOriginRegistries().flatMap(([window, registry]) => {
    const owner = window.document;
    const home = { window, origin, isGone: () => hasLeft(window, owner) };
    return [...registry[OWN_TOOLS]().values()].map((tool) => ({ ...tool, home }));
  });
}

/** A `document.modelContext` with the draft's interface, which behaves as Chromium's does. */
export function createRegistry(): EventTarget {
  const registry: Loose = defineInterfaces({
    registerTool,
    waitForToolsUntil,
    getTools,
    executeTool,
    ontoolchange: null,
    ontoolactivated: null,
    ontoolcancel: null,
    [OWN_TOOLS]() {
      updateForms();
      return tools;
    },
  });
  const tools = new Map<string, Registered>();
  const { exposedHere, tellPeers } = shareExposed(tools, () => registry.dispatchEvent(new Event('toolchange')));

  function fireEverywhere(): void {
    for (const [, each] of sameOriginRegistries()) each.dispatchEvent(new Event('toolchange'));
  }

  function announce(exposedTo: string[]): void {
    tellPeers(exposedTo);
    queueMicrotask(fireEverywhere);
  }

  function assertFree(name: string): void {
    if (tools.has(name)) refuse('InvalidStateError', `The name "${name}" is taken.`);
    if (!STANDARD_NAME.test(name)) refuse('InvalidStateError', `The name "${name}" is not [\\w.-]{1,128}.`);
  }

  /** Returns the function that withdraws the tool. */
  function add(entry: { name: string }, handler: Handler, { exposedTo = [], isForm, known }: Adding): () => void {
    const { name } = entry;
    const call = callAsRegistry(registry, name, handler);
    assertFree(name);
    tools.set(name, { entry, exposedTo, call, isForm });
    knownTools().set(name, { ...known, call });
    announce(exposedTo);
    return () => {
      tools.delete(name);
      knownTools().delete(name);
      announce(exposedTo);
    };
  }

  async function registerTool(tool: Loose, options?: Loose): Promise<void> {
    const { title = '', description, inputSchema, outputSchema, annotations, execute } = tool;
    const { signal, exposedTo } = options ?? {};
    const name = `${tool.name}`;
    if (tool.name === undefined || description === undefined || typeof execute !== 'function')
      throw new TypeError('A tool needs a name, a description and execute.');
    assertActive();
    if (!signal?.aborted) knownTool(name)?.giveWay?.();
    assertFree(name);
    if (description === '') refuse('InvalidStateError', 'A tool needs a description.');
    if (inputSchema !== undefined && (Object(inputSchema) !== inputSchema || !JSON.stringify(inputSchema)))
      throw new TypeError('inputSchema is not an object.');
    const hints = annotations && Object.fromEntries(LISTED_HINTS.map((hint) => [hint, Boolean(annotations[hint])]));
    const entry = copy({
      name,
      title: `${title}`,
      description: `${description}`,
      inputSchema,
      // Chromium takes a tool whatever this is.
      outputSchema: isObject(outputSchema) ? attempt(() => copy(outputSchema)) : undefined,
      annotations: hints,
    });
    signal?.throwIfAborted();
    const bound = chooseHandler({}, { execute: execute.bind(tool) }) as Handler;
    // One that throws at once has been activated all the same.
    const handler: Handler = async (input, stop) => await bound(input, stop);
    const withdraw = add(entry, handler, { exposedTo: secureOrigins(exposedTo), known: { annotations, outputSchema } });
    signal?.addEventListener('abort', withdraw);
    // Lets `toolchange` go first.
    await Promise.resolve();
    signal?.throwIfAborted();
  }

  async function getTools(options?: Loose): Promise<Tool[]> {
    assertActive();
    const fromOrigins = secureOrigins(options?.fromOrigins);
    const far = exposedHere().filter(({ home }) => fromOrigins.includes(home.origin));
    return [...sameOriginTools(), ...far].map((tool) => new Tool(tool)).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async function executeTool(listed: Tool, given: unknown = {}, options?: Loose): Promise<string | null> {
    const { name, source = listed.window } = listed;
    const input = Object(given) === given && copy(given);
    if (source === undefined || Object(input) !== input) throw new TypeError('executeTool needs a tool and an object.');
    assertActive();
    // Only now, because a removed frame has no AbortController.
    const signal: AbortSignal = options?.signal ?? new AbortController().signal;
    signal.throwIfAborted();
    if (!source || source.closed) refuse('InvalidStateError', GONE);
    const isListed = ({ entry, home }: Reachable): boolean => home.window === source && entry.name === name;
    const tool = [...sameOriginTools(), ...exposedHere()].find(isListed);
    if (!tool) refuse('UnknownError', `The tool "${name}" is not registered.`);
    return callReachable(tool, input as JsonObject, signal);
  }

  for (const type of ['toolchange', 'toolactivated', 'toolcancel'])
    registry.addEventListener(type, (event: Event) => registry[`on${type}`]?.(event));
  // The documents that stay have to hear that this one's tools are going.
  addEventListener('pagehide', () => {
    if (tools.size) fireEverywhere();
  });
  const updateForms = followForms((entry, handler) => add(entry, handler, { isForm: true }));
  return registry;
}
