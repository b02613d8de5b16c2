import { createListeners } from '../../core/listeners.js';
import { completed, failed } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { findRegistries, type Loose } from '../../page/reading/dialects.js';

interface HandlerCall {
  name: string;
  input: unknown;
  outcome: Promise<Outcome>;
}

const calls = createListeners<HandlerCall>();
const watched = new Set<string>();

export const onHandlerCall = calls.add;

export function isWatched(name: string): boolean {
  return watched.has(name);
}

/** A registry tells only the caller how a call ends. So tools that are registered from now on tell it themselves. */
export function watchHandlers(): void {
  const [registry] = findRegistries().keys();
  if (typeof registry?.registerTool !== 'function') return;
  const value = new Proxy(registry.registerTool, {
    apply: (register, self, [tool, ...rest]) => Reflect.apply(register, self, [withWatchedHandler(tool), ...rest]),
  });
  Reflect.defineProperty(registry, 'registerTool', { value, configurable: true, writable: true });
}

function withWatchedHandler(tool: Loose): Loose {
  if (typeof tool?.execute !== 'function') return tool;
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  watched.add(name);
  function execute(input: unknown, ...rest: unknown[]): Promise<unknown> {
    const answer = new Promise((resolve) => resolve(tool.execute(input, ...rest)));
    calls.emit({ name, input, outcome: answer.then(completed).catch(failed) });
    return answer;
  }
  // A class's instance has these as getters, which a spread leaves behind.
  return { ...tool, name, title, description, inputSchema, outputSchema, annotations, execute };
}
