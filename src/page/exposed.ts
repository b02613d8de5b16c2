import { unknownTool } from '../core/errors.js';
import type { JsonObject, Outcome } from '../core/tool.js';
import { connectTools } from '../wire/ports.js';
import type { Loose } from './dialects.js';
import type { Entry, Registered } from './registry.js';
import { DOCUMENT_ID, onPost, post, serveWhileShown, windowsFrom } from './windows.js';

export interface Exposure {
  /** What documents of other origins have exposed to this one. */
  entries(): Entry[];
  /** Tells the documents of these origins what they may see now. */
  announce(origins: Iterable<string>): void;
  call(entry: Entry, input: JsonObject, signal: AbortSignal): Promise<Outcome>;
}

/** `exposedTo` between documents that each have this registry. The browser delivers a list to its origin alone. */
export function createExposure(tools: Map<string, Registered>, onChange: () => void): Exposure {
  const others = new Map<string, Entry[]>();

  function announce(origins: Iterable<string>, shown = [...tools.values()]): void {
    for (const to of origins) {
      const entries = shown.filter(({ exposedTo }) => exposedTo.includes(to)).map(({ entry }) => entry);
      if (to !== origin)
        for (const target of windowsFrom(top ?? window)) post(target, to, 'exposed', [DOCUMENT_ID, entries]);
    }
  }

  const everyOrigin = (): Set<string> => new Set([...tools.values()].flatMap(({ exposedTo }) => exposedTo));
  addEventListener('pagehide', () => announce(everyOrigin(), []));
  addEventListener('pageshow', () => announce(everyOrigin()));
  onPost('hello', ({ origin }) => everyOrigin().has(origin) && announce([origin]));
  onPost('exposed', ({ origin, source }, [id, entries]) => {
    others.set(
      `${origin} ${id}`,
      entries.map((entry: Loose) => ({ ...entry, origin, window: source })),
    );
    onChange();
  });
  onPost('call', ({ origin, ports: [port] }) => {
    async function call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
      const tool = tools.get(name);
      if (!tool?.exposedTo.includes(origin)) throw unknownTool(name);
      // As with the browser's registry, another origin learns that a tool failed, but not why.
      return { ...(await tool.call(input, signal)), errorText: '' };
    }
    if (port) serveWhileShown({ tools: () => [], onChange: () => () => {}, call }, port);
  });
  for (const target of windowsFrom(top ?? window)) if (target !== window) post(target, '*', 'hello');

  return {
    entries: () => [...others.values()].flat(),
    announce,
    call({ window, origin, name }, input, signal) {
      const { port1, port2 } = new MessageChannel();
      const remote = connectTools(port1);
      post(window, origin, 'call', 0, port2);
      return remote.call(name, input, signal).finally(remote.close);
    },
  };
}
