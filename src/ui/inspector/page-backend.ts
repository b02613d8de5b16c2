import { CallLog } from '../../core/call-log.js';
import { Guard } from '../../core/guard.js';
import { tryTool, watchInspection } from '../../core/inspection.js';
import { Merge } from '../../core/merge.js';
import { diagnose } from '../../page/diagnosis.js';
import { findRegistries } from '../../page/dialects.js';
import type { Backend } from './backend.js';
import { attachThisPage } from './this-page.js';

/** The page that the element is in. Nothing leaves it. */
export function pageBackend(): Backend {
  diagnose();
  const log = new CallLog();
  const guard = new Guard(new Merge(), { log });

  /** A registry announces that a call begins, whoever makes it, but tells only the caller how it ends. */
  function witness(event: Event): void {
    const { toolName } = event as Event & { toolName: string };
    const placed = guard.tools().find(({ tool }) => tool.name === toolName);
    const isOwn = log.calls().some(({ tool, outcome }) => tool === toolName && outcome === 'running');
    if (placed && !isOwn) log.witness(placed, 'another agent');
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
