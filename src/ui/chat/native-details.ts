import { chooseHandler, type Handler, type Loose, nativeRegistry } from '../../page/dialects.js';
import { run } from '../../page/found-tool.js';
import { type KnownTool, knownTools } from '../../page/known-tools.js';

/**
 * The browser's registry drops `destructiveHint` and the message of what a tool throws. Without the first, a tool
 * that waits for the person in one browser would run unasked in another. So the chat notes what is registered.
 */
export function keepNativeDetails(): void {
  const registry = nativeRegistry();
  if (!registry) return;
  registry.registerTool = new Proxy(registry.registerTool, {
    async apply(register, self, [tool, options]: Loose[]) {
      await Reflect.apply(register, self, [tool, options]);
      const { name, annotations } = tool;
      const handler = chooseHandler({}, tool) as Handler;
      const known: KnownTool = { annotations, call: (input, signal) => run(handler, input, signal) };
      const table = knownTools();
      if (!options?.signal?.aborted) table.set(name, known);
      options?.signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
    },
  });
}
