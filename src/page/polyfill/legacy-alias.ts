import { unknownToolError } from '../../core/errors.js';
import { errorOutcome } from '../../core/outcome.js';
import {
  LEGACY_ALIAS_MARK,
  POLYFILL_TOOLS,
  resolveToolHandler,
  type Untyped,
} from '../../injected/registry/dialects.js';
import { createDocumentSource } from '../../injected/registry/document-source.js';
import { warnInConsole } from '../../injected/window-messages.js';
import { errorMessage } from '../../util/error-message.js';
import { registerOwnTool } from '../registering/register.js';

/**
 * Creates the legacy `navigator.modelContext`, which forwards its tools to `registry`. Without a registry it stores
 * them itself, so that they can't clash with the native tools on a page that never asked for the polyfill.
 */
export function createLegacyAlias(registry?: Untyped): object {
  const own = new Map<string, { entry: Untyped; lifetime: AbortController }>();
  const events = new EventTarget();
  const fireToolChange = (): void => void events.dispatchEvent(new Event('toolchange'));
  let hasWarned = false;

  function unregisterTool(tool: Untyped): void {
    const name = tool?.name ?? tool;
    const gone = own.get(name);
    own.delete(name);
    gone?.lifetime.abort();
    if (gone) fireToolChange();
  }

  function registerTool(tool: Untyped, options?: Untyped): Promise<void> {
    const lifetime = new AbortController();
    const { name } = tool;
    const signal = AbortSignal.any([lifetime.signal, options?.signal ?? lifetime.signal]);
    const unregister = (): void => {
      if (own.get(name)?.lifetime === lifetime) unregisterTool(name);
    };
    // A registry rejects a second tool with the same name. Without a registry, the newer tool replaces the older.
    if (!signal.aborted && !(registry && own.has(name))) own.set(name, { entry: tool, lifetime });
    signal.addEventListener('abort', unregister);
    fireToolChange();
    const registered = registry ? registerOwnTool(tool, { ...options, signal }, { via: 'legacy' }) : Promise.resolve();
    // Log a rejection, because code written for the legacy API expects no promise and would never see it.
    registered.catch((error) => {
      if (!signal.aborted) warnInConsole(errorMessage(error));
      unregister();
    });
    // Some drafts of the API returned a promise, and others a handle. This is both.
    return Object.assign(registered, { unregister });
  }

  function provideContext(context?: Untyped): void {
    for (const name of [...own.keys()]) unregisterTool(name);
    for (const tool of context?.tools ?? []) void registerTool(tool);
  }

  function listTools(): Untyped[] {
    const entries = [...(registry?.[POLYFILL_TOOLS]?.() ?? own).values()].map(({ entry }) => entry);
    // With a registry, leave out the handlers so that tools are called through it. Without one, callers need the
    // handlers.
    return registry ? entries.map(({ execute, ...fields }) => fields) : entries;
  }

  async function callTool(request: Untyped, input = request?.arguments ?? {}): Promise<unknown> {
    const [name, { signal }] = [request?.name ?? request, new AbortController()];
    if (!registry) {
      if (!own.has(name)) throw unknownToolError(name);
      return resolveToolHandler({}, own.get(name)?.entry)?.(input, signal);
    }
    const source = createDocumentSource();
    const { status, output, errorText } = await source
      .call(name, input, signal)
      .catch(errorOutcome)
      .finally(source.close);
    if (status === 'completed') return output;
    return { content: [{ type: 'text', text: errorText ?? status }], isError: Boolean(errorText) };
  }

  const members = { registerTool, unregisterTool, provideContext, clearContext: () => provideContext(), callTool };
  const withTools = (alias: object): Untyped =>
    Object.defineProperty(alias, 'tools', { get: listTools, configurable: true, enumerable: Boolean(registry) });
  // A site that skips its own polyfill because this alias exists still expects to list tools and listen for events.
  if (!registry)
    return withTools(Object.assign(events, members, { [LEGACY_ALIAS_MARK]: true, listTools, getTools: listTools }));
  return new Proxy(withTools({ ...members, [LEGACY_ALIAS_MARK]: registry }), {
    get(alias, key) {
      if (key !== LEGACY_ALIAS_MARK && !hasWarned) {
        hasWarned = true;
        warnInConsole('navigator.modelContext is old. Use document.modelContext.');
      }
      // Standard members are forwarded to the registry.
      return alias[key] ?? registry[key]?.bind?.(registry);
    },
  });
}

/**
 * Defines `navigator.modelContext` if the page lacks it. One that the site or the browser defines later replaces it.
 */
export function installFallbackLegacyAlias(): void {
  if ('modelContext' in navigator) return;
  const alias = createLegacyAlias();
  Object.defineProperty(navigator, 'modelContext', {
    configurable: true,
    get: () => Reflect.get(Navigator.prototype, 'modelContext', navigator) ?? alias,
    set: (value) =>
      Object.defineProperty(navigator, 'modelContext', { value, configurable: true, enumerable: true, writable: true }),
  });
}
