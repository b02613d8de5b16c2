import { unlessCanceled } from '../../core/outcome.js';
import { isInsecureOrigin } from '../../core/page.js';
import { followForms } from '../forms/follow.js';
import { windowsFrom } from '../frames/windows.js';
import { attempt, chooseHandler, type Handler, type Loose, OWN_TOOLS } from '../reading/dialects.js';
import { formNamed } from '../reading/found-tool.js';
import { callAsRegistry } from '../reading/handlers.js';
import { type KnownTool, knownTool, knownTools } from '../reading/known-tools.js';
import { STANDARD_NAME } from '../reading/refusals.js';
import { callExposed, shareExposed } from './exposed.js';
import type { Entry, Registered } from './registered.js';

const LISTED_HINTS = ['readOnlyHint', 'untrustedContentHint', 'consequentialHint', 'debugging'];

const copy = (value: unknown): Loose => JSON.parse(JSON.stringify(value));

function refuse(name: string, message: string): never {
  throw new DOMException(message, name);
}

function secureOrigins(urls: Iterable<string> = []): string[] {
  return [...urls].map((url) => {
    const parsed = attempt(() => new URL(url).origin) ?? '';
    const isSecure = /^https?:/.test(parsed) && !isInsecureOrigin(parsed);
    return isSecure ? parsed : refuse('SecurityError', `${url} is not a secure origin.`);
  });
}

/** The registries like this one that this document can reach, its own among them. */
function sameOriginRegistries(): [Window, Loose][] {
  return windowsFrom(top).flatMap((home) => {
    const registry = attempt(() => (home.document as Loose).modelContext);
    return registry?.[OWN_TOOLS] ? [[home, registry]] : [];
  });
}

/** A `document.modelContext` that behaves as Chromium's does. */
export function createRegistry(): EventTarget {
  const registry: Loose = new EventTarget();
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
  function add(entry: { name: string }, handler: Handler, exposedTo: string[] = [], known?: KnownTool): () => void {
    const { name } = entry;
    const call = callAsRegistry(registry, name, handler);
    assertFree(name);
    tools.set(name, { entry, exposedTo, call });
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
    if (!signal?.aborted) knownTool(name)?.giveWay?.();
    assertFree(name);
    if (description === '') refuse('InvalidStateError', 'A tool needs a description.');
    if (!top) refuse('InvalidStateError', 'The document has no window any more.');
    if (inputSchema !== undefined && (Object(inputSchema) !== inputSchema || !JSON.stringify(inputSchema)))
      throw new TypeError('inputSchema is not an object.');
    const hints = annotations && Object.fromEntries(LISTED_HINTS.map((hint) => [hint, Boolean(annotations[hint])]));
    const entry = copy({ name, title: `${title}`, description: `${description}`, inputSchema, annotations: hints });
    signal?.throwIfAborted();
    const handler = chooseHandler({}, { execute: execute.bind(tool) }) as Handler;
    const withdraw = add(entry, handler, secureOrigins(exposedTo), { annotations, outputSchema });
    signal?.addEventListener('abort', withdraw);
    // Lets `toolchange` go first.
    await Promise.resolve();
    signal?.throwIfAborted();
  }

  async function getTools(options?: Loose): Promise<Entry[]> {
    const fromOrigins = secureOrigins(options?.fromOrigins);
    const near = sameOriginRegistries().flatMap(([window, each]) =>
      [...each[OWN_TOOLS]().values()].map(({ entry }) => ({ ...copy(entry), origin, window })),
    );
    const far = exposedHere().filter((entry) => fromOrigins.includes(entry.origin));
    return [...near, ...far].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async function executeTool(entry: Entry, given: unknown = {}, options?: Loose): Promise<string | null> {
    const signal: AbortSignal = options?.signal ?? new AbortController().signal;
    if (!entry.window || Object(given) !== given) throw new TypeError('executeTool needs a tool and an object.');
    const input = copy(given);
    const isSame = ({ window, name }: Entry): boolean => window === entry.window && name === entry.name;
    const outcome = await unlessCanceled(signal, async () =>
      exposedHere().some(isSame)
        ? callExposed(entry, input, signal)
        : (entry.window.document as Loose).modelContext[OWN_TOOLS]().get(entry.name).call(input, signal),
    ).catch(() => {});
    signal.throwIfAborted();
    if (outcome?.status !== 'completed') refuse('UnknownError', outcome?.errorText || 'The tool failed.');
    const { output } = outcome;
    // A form that is sent for real has no answer.
    if (output === null && formNamed(document, entry.name)) return null;
    return typeof output === 'string' ? output || 'Operation succeeded' : `${JSON.stringify(output)}`;
  }

  for (const type of ['toolchange', 'toolactivated', 'toolcancel']) {
    registry[`on${type}`] = null;
    registry.addEventListener(type, (event: Event) => registry[`on${type}`]?.(event));
  }
  // The documents that stay have to hear that this one's tools are going.
  addEventListener('pagehide', () => {
    if (tools.size) fireEverywhere();
  });
  const updateForms = followForms(add);
  return Object.assign(registry, {
    registerTool,
    getTools,
    executeTool,
    [OWN_TOOLS]() {
      updateForms();
      return tools;
    },
  });
}
