import { callToolByRef, watchInspection } from '../../check/inspection.js';
import { type CallRecord, ensureCallLog } from '../../hub/call-log.js';
import { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { BUILT_IN_PREFIX } from '../../hub/policy.js';
import { findRegistries } from '../../injected/registry/dialects.js';
import { isHandlerObserved, onHandlerCall } from '../../injected/registry/interceptor.js';
import { attachCurrentPage } from '../../sources/document/current-page.js';
import { ignore } from '../../util/ignore.js';
import type { InspectorBackend } from './backend.js';

const OTHER_CALLER = 'another agent';

/** The inspector's backend for the page that it is embedded in. No data leaves the page. */
export function createPageBackend(): InspectorBackend {
  const hub = new Hub();
  const log = ensureCallLog(hub);
  hub.registry.names.reserve(BUILT_IN_PREFIX);

  /** The tool of a call that the inspector did not make, and so has not logged. */
  function calledByOther(name: string): RegisteredTool | undefined {
    const isOwn = ({ tool, caller, outcome }: CallRecord): boolean =>
      tool === name && caller !== OTHER_CALLER && outcome === 'running';
    return log.calls().some(isOwn) ? undefined : hub.tools().find(({ tool }) => tool.name === name);
  }

  /** Where a tool's handler could not be wrapped, the browser announces only the beginning of a call. */
  function onToolActivated(event: Event): void {
    const { toolName } = event as Event & { toolName: string };
    const registered = !isHandlerObserved(toolName) && calledByOther(toolName);
    if (registered) log.logUnobserved(registered, OTHER_CALLER);
  }

  return {
    watch(onUpdate, onConnection) {
      const life = new AbortController();
      const listen = (): void => {
        for (const registry of findRegistries().keys())
          registry.addEventListener?.('toolactivated', onToolActivated, { signal: life.signal });
      };
      onConnection('live');
      const thisPage = attachCurrentPage(hub.registry, { isInspected: true });
      void thisPage.refresh();
      const stops = [
        hub.registry.onChange(listen),
        thisPage.close,
        onHandlerCall(({ name, input, outcome }) => {
          const registered = calledByOther(name);
          if (registered) log.track(registered, input, { caller: OTHER_CALLER }, () => outcome).catch(ignore());
        }),
        watchInspection(hub, onUpdate),
      ];
      return () => {
        life.abort();
        for (const stop of stops) stop();
      };
    },
    call: (ref, input, signal) => callToolByRef(hub, ref, input, { signal }),
  };
}
