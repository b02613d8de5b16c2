import type { Loose } from './dialects.js';

/** Gets each registration's arguments and promise, and returns the promise that the page is to see. */
type Watcher = (tool: Loose, options: Loose, registration: Promise<void>) => Promise<void>;

/** Wraps the browser's `registerTool`, which is the only way to learn what it drops or refuses. */
export function watchNativeRegistrations(watcher: Watcher): void {
  // The prototype, because reading a registry while a frame first loads crashes Chromium.
  const prototype = (window as Loose).ModelContext?.prototype;
  if (!prototype?.registerTool) return;
  prototype.registerTool = new Proxy(prototype.registerTool, {
    apply: (register, registry, parts: Loose[]) =>
      watcher(parts[0], parts[1], Promise.resolve(register.apply(registry, parts))),
  });
}
