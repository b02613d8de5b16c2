import { chooseHandler, type Handler } from './dialects.js';
import { run } from './found-tool.js';
import { type KnownTool, knownTools } from './known-tools.js';
import { watchNativeRegistrations } from './native-registrations.js';

/**
 * The browser's registry drops `destructiveHint`, so a tool that waits for the person in one browser would run
 * unasked in another. This notes the hints of what is registered from now on. With `calls`, readers also call
 * those tools past the registry, which would lose the message of what they throw.
 */
export function keepNativeDetails({ calls = false } = {}): void {
  watchNativeRegistrations(async (tool, options, registration) => {
    await registration;
    const { name, annotations } = tool;
    if (options?.signal?.aborted || !(calls || annotations?.destructiveHint)) return;
    const known: KnownTool = { annotations };
    if (calls) known.call = (input, signal) => run(chooseHandler({}, tool) as Handler, input, signal);
    const table = knownTools();
    table.set(name, known);
    options?.signal?.addEventListener('abort', () => table.get(name) === known && table.delete(name));
  });
}
