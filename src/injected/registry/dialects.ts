import type { RegistrationMethod } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { type JsonObject, parseToolResultText } from '../../util/json.js';

// biome-ignore lint/suspicious/noExplicitAny: a site's registry and its entries can have any shape
export type Untyped = any;

export type ToolHandler = (input: JsonObject, signal: AbortSignal) => unknown;

/** Marks pagewire's own `navigator.modelContext`: true where it keeps its tools, or the registry that it puts them in. */
export const LEGACY_ALIAS_MARK = Symbol.for('pagewire.alias');
/** The method of pagewire's own registry that gives its map of tools. */
export const POLYFILL_TOOLS = Symbol.for('pagewire.tools');
/** Marks a frame element whose tools come through `followFrame` or not at all. */
export const FOLLOWED_FRAME_MARK = Symbol.for('pagewire.followed');

/** The browser's own registry, also where the page has put another in front of it. */
export function nativeRegistry(): Untyped {
  const { get } = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext') ?? {};
  return `${get}`.includes('[native code]') ? attempt(() => get?.call(document)) : undefined;
}

/** Every registry of a window's document, with the one whose tools win first. */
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

/** A registry's entries. A listing method says which tools there are; a store may know more about each. */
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

/** A store has the page's handler, which takes options, or the registry's own, which may take a signal: it gets both. */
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

/** The window of a standard entry's tool: `source` in the current draft, and `window` before. Null once it has gone. */
export function windowOfEntry(entry: Untyped): Window | null {
  if (isWindow(entry.source)) return entry.source;
  return 'window' in entry ? entry.window || window : null;
}

function isWindow(value: Untyped): boolean {
  return Boolean(value) && value.window === value;
}

/** Decides how to call an entry from what can be seen, because trying one shape after another could run it twice. */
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

/** Whether a `callTool` takes `{name, arguments}`. Its length alone misleads: defaults and options change it. */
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
