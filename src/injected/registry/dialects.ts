// Finds, lists and calls tool registries in every shape that sites have: the standard API, its older drafts, and
// polyfills.
import type { RegistrationMethod } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { type JsonObject, parseToolResultText } from '../../util/json.js';

/** `any`, for objects whose shape is not known: a site's own registries, and browser APIs that have no types yet. */
// biome-ignore lint/suspicious/noExplicitAny: a site's registry and its entries can have any shape
export type Untyped = any;

/** A function that runs one page tool, whichever calling convention its registry uses. */
export type ToolHandler = (input: JsonObject, signal: AbortSignal) => unknown;

/**
 * Marks pagewire's own `navigator.modelContext`. The value is the registry that it forwards to, or true if it stores
 * tools itself.
 */
export const LEGACY_ALIAS_MARK = Symbol.for('pagewire.alias');
/** The key of the method on pagewire's polyfill registry that returns its map of tools. */
export const POLYFILL_TOOLS = Symbol.for('pagewire.tools');
/** Marks an iframe that `followFrame` manages, so that its tools are not also listed directly. */
export const FOLLOWED_FRAME_MARK = Symbol.for('pagewire.followed');

/**
 * The browser's built-in `document.modelContext`, even if the page has shadowed it. Undefined if the browser has none.
 */
export function nativeRegistry(): Untyped {
  const { get } = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext') ?? {};
  return `${get}`.includes('[native code]') ? attempt(() => get?.call(document)) : undefined;
}

/** Every tool registry of a window's document, in order of precedence, with how its tools are reached. */
export function findRegistries(
  targetWindow: Untyped = window,
  native: Untyped = nativeRegistry(),
): Map<Untyped, RegistrationMethod> {
  const found = new Map<Untyped, RegistrationMethod>();
  if (native) found.set(native, 'native');
  for (const read of [
    () => targetWindow.document.modelContext,
    () => targetWindow.navigator.modelContext,
    () => targetWindow.__webmcp,
  ]) {
    attempt(() => {
      const registry = read();
      if (registry && !found.has(registry) && !found.has(registry[LEGACY_ALIAS_MARK]))
        found.set(registry, registry[LEGACY_ALIAS_MARK] ? 'legacy' : 'registry');
    });
  }
  return found;
}

/**
 * Lists a registry's tools. Its listing method decides which tools exist, and its internal store may add details to
 * each.
 */
export async function listRegistryEntries(registry: Untyped): Promise<Untyped[]> {
  const stored = ['_registeredTools', '_tools', 'tools'].flatMap(
    (key) => attempt(() => entriesOf(registry[key])) ?? [],
  );
  const method = ['listTools', 'getTools'].find((key) => typeof registry[key] === 'function');
  if (!method) return stored;
  const answer = await registry[method]();
  const byName = new Map(stored.reverse().map((entry) => [attempt(() => entry.name), entry]));
  return entriesOf(Array.isArray(answer?.tools) ? answer.tools : answer).map((listed) => {
    const entry = attempt(() => byName.get(listed.name));
    return entry && entry !== listed ? (attempt(() => combine(listed, entry)) ?? listed) : listed;
  });
}

function combine(listed: Untyped, stored: Untyped): Untyped {
  const execute = listed.execute?.bind(listed) ?? (stored.execute && storedHandler(stored));
  // A standard registry calls only the very object that it listed.
  if (isStandardEntry(listed) && !execute) return listed;
  return {
    name: listed.name,
    title: listed.title || stored.title,
    description: listed.description ?? stored.description,
    inputSchema: listed.inputSchema ?? stored.inputSchema,
    outputSchema: listed.outputSchema ?? stored.outputSchema,
    annotations: { ...stored.annotations, ...listed.annotations },
    execute,
    ...(isStandardEntry(listed) && { window: windowOfEntry(listed), origin: listed.origin }),
  };
}

/**
 * A stored handler is either the page's, which takes options, or the registry's, which may take a signal. This passes
 * an object that is both.
 */
function storedHandler(stored: Untyped): (input: JsonObject, options: { signal: AbortSignal }) => unknown {
  return (input, options) => stored.execute(input, Object.assign(AbortSignal.any([options.signal]), options));
}

function entriesOf(store: Untyped): Untyped[] {
  if (Array.isArray(store)) return store;
  if (!store || typeof store !== 'object') return [];
  const isMap = typeof store.entries === 'function';
  const keys: Untyped[] = isMap ? [...store.keys()] : Object.keys(store);
  return keys.map((key) =>
    attempt(() => {
      const entry = isMap ? (store.get?.(key) ?? key) : store[key];
      return entry.name ? entry : { ...entry, name: key };
    }),
  );
}

/** Whether an entry came from the standard `getTools()`, which says where each tool lives. */
export function isStandardEntry(entry: Untyped): boolean {
  if (!('origin' in entry)) return false;
  // A site's own entry can have a `source` too, with another meaning.
  return 'window' in entry || isWindow(entry.source) || (entry.source === null && !Object.hasOwn(entry, 'source'));
}

/**
 * The window that a standard entry's tool lives in: `source` in the current draft, `window` in earlier ones. Null once
 * it is gone.
 */
export function windowOfEntry(entry: Untyped): Window | null {
  if (isWindow(entry.source)) return entry.source;
  return 'window' in entry ? entry.window || window : null;
}

function isWindow(value: Untyped): boolean {
  return Boolean(value) && value.window === value;
}

/**
 * Returns a function that calls a registry's entry. The calling convention is chosen by inspection, because trying one
 * after another could run the tool twice.
 */
export function resolveToolHandler(registry: Untyped, entry: Untyped): ToolHandler | undefined {
  const { name } = entry;
  if (typeof entry.execute === 'function') {
    // The older API passed a client whose requestUserInteraction runs a callback.
    return (input, signal) => entry.execute(input, { signal, requestUserInteraction: async (ask: Untyped) => ask() });
  }
  if (typeof registry.callTool === 'function') {
    return takesRequestObject(registry.callTool)
      ? (input) => registry.callTool({ name, arguments: input })
      : (input) => registry.callTool(name, input);
  }
  if (typeof registry.executeTool !== 'function') return undefined;
  return async (input, signal) => {
    const text = JSON.stringify(input);
    if (!isStandardEntry(entry)) return parseToolResultText(await registry.executeTool(name, text, { signal }));
    // Chrome before 155 takes JSON text and later ones an object: this object is both.
    const both = Object.setPrototypeOf({ ...input }, { toString: () => text });
    return parseToolResultText(
      await registry.executeTool(entry, typeof entry.inputSchema === 'string' ? text : both, { signal }),
    );
  };
}

/**
 * Whether a registry's `callTool` takes `{name, arguments}` rather than `(name, input)`. It reads the function's
 * source, because default and optional parameters make `length` unreliable.
 */
export function takesRequestObject(callTool: (...parts: unknown[]) => unknown): boolean {
  const source = Function.toString.call(callTool);
  const [, first = '', next] =
    /^[^(=]*\(\s*(\{|[\w$]+)\s*(,?)/.exec(source) ?? /^(?:async\s+)?([\w$]+)\s*=>/.exec(source) ?? [];
  if (first === '{') return true;
  if (!first) return callTool.length === 1;
  const parameter = first.replaceAll('$', '\\$');
  if (
    new RegExp(`(?<![\\w$.])${parameter}\\??\\.(name|arguments)\\b|\\}\\s*=\\s*${parameter}(?![\\w$.(])`).test(source)
  )
    return true;
  return /^(request|req|params|call)$/.test(first) || (!next && !/name$/i.test(first));
}
