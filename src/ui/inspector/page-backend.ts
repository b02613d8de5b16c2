import { tryTool, watchInspection } from '../../check/inspection.js';
import { CallLog, type CallRecord } from '../../hub/call-log.js';
import { Merge, type PlacedTool } from '../../hub/directory.js';
import { Guard } from '../../hub/hub.js';
import { findRegistries } from '../../page/reading/dialects.js';
import { attachThisPage } from '../../sources/document/this-page.js';
import type { Backend } from './backend.js';
import { isWatched, onHandlerCall } from './handlers.js';

const OTHER_CALLER = 'another agent';

/** The page that the element is in. Nothing leaves it. */
export function pageBackend(): Backend {
  const log = new CallLog();
  const guard = new Guard(new Merge());
  guard.log = log;

  /** The tool of a call that the inspector did not make, and so has not logged. */
  function calledByOther(name: string): PlacedTool | undefined {
    const isOwn = ({ tool, caller, outcome }: CallRecord): boolean =>
      tool === name && caller !== OTHER_CALLER && outcome === 'running';
    return log.calls().some(isOwn) ? undefined : guard.tools().find(({ tool }) => tool.name === name);
  }

  /** Of a tool whose handler is out of sight, only the beginning of a call is announced. */
  function witness(event: Event): void {
    const { toolName } = event as Event & { toolName: string };
    const placed = !isWatched(toolName) && calledByOther(toolName);
    if (placed) log.witness(placed, OTHER_CALLER);
  }

  return {
    watch(onUpdate, onConnection) {
      const life = new AbortController();
      const listen = (): void => {
        for (const registry of findRegistries().keys())
          registry.addEventListener?.('toolactivated', witness, { signal: life.signal });
      };
      onConnection('live');
      const stops = [
        guard.merge.onChange(listen),
        attachThisPage(guard.merge),
        onHandlerCall(({ name, input, outcome }) => {
          const placed = calledByOther(name);
          if (placed) log.track(placed, input, { caller: OTHER_CALLER }, () => outcome).catch(() => {});
        }),
        watchInspection({ guard, log }, onUpdate),
      ];
      return () => {
        life.abort();
        for (const stop of stops) stop();
      };
    },
    call: (ref, input, signal) => tryTool(guard, ref, input, { signal }),
  };
}
