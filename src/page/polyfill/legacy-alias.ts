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
 * The older `navigator.modelContext`. It puts its tools into `registry`. Without one it keeps them to itself, so that
 * on a page which never asked for it they can't clash with the browser's.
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
    // A registry refuses a second tool of one name. Without one, the newer takes its place.
    if (!signal.aborted && !(registry && own.has(name))) own.set(name, { entry: tool, lifetime });
    signal.addEventListener('abort', unregister);
    fireToolChange();
    const registered = registry ? registerOwnTool(tool, { ...options, signal }, { via: 'legacy' }) : Promise.resolve();
    // Older code expects no promise, so it would never hear of a refusal.
    registered.catch((error) => {
      if (!signal.aborted) warnInConsole(errorMessage(error));
      unregister();
    });
    // Drafts of the API returned a promise, or a handle.
    return Object.assign(registered, { unregister });
  }

  function provideContext(context?: Untyped): void {
    for (const name of [...own.keys()]) unregisterTool(name);
    for (const tool of context?.tools ?? []) void registerTool(tool);
  }

  function listTools(): Untyped[] {
    const entries = [...(registry?.[POLYFILL_TOOLS]?.() ?? own).values()].map(({ entry }) => entry);
    // Readers call a registry's tools there, and find any other's handler here.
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
  // A site that skips its own polyfill because of the alias still expects to list and to listen.
  if (!registry)
    return withTools(Object.assign(events, members, { [LEGACY_ALIAS_MARK]: true, listTools, getTools: listTools }));
  return new Proxy(withTools({ ...members, [LEGACY_ALIAS_MARK]: registry }), {
    get(alias, key) {
      if (key !== LEGACY_ALIAS_MARK && !hasWarned) {
        hasWarned = true;
        warnInConsole('navigator.modelContext is old. Use document.modelContext.');
      }
      // The standard members are the registry's own.
      return alias[key] ?? registry[key]?.bind?.(registry);
    },
  });
}

/** Gives a page that lacks it the alias, which gives way to any registry that the site or the browser puts there. */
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
