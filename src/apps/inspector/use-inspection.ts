import { useEffect, useState } from 'preact/hooks';
import type { Inspection } from '../../check/inspection.js';
import { MAX_LOGGED_CALLS } from '../../hub/call-log.js';
import type { ConnectionState, InspectorBackend } from './backend.js';

const NOTHING: Inspection = { pages: [], calls: [], stats: [], consents: [], formTools: [] };

/** Subscribes a component to the backend, and returns all that the inspector shows with the connection's state. */
export function useInspection(backend: InspectorBackend): Inspection & { connection: ConnectionState } {
  const [inspection, setInspection] = useState(NOTHING);
  const [connection, setConnection] = useState<ConnectionState>('connecting');
  useEffect(() => {
    let isFirst = true;
    return backend.watch(
      (update) => {
        const isWhole = isFirst;
        isFirst = false;
        setInspection((last) => updated(isWhole ? NOTHING : last, update));
      },
      (next) => {
        isFirst = true;
        setConnection(next);
      },
    );
  }, [backend]);
  return { ...inspection, connection };
}

function updated(last: Inspection, { calls, ...parts }: Partial<Inspection>): Inspection {
  if (!calls) return { ...last, ...parts };
  const byId = new Map([...last.calls, ...calls].map((call) => [call.id, call]));
  return { ...last, ...parts, calls: [...byId.values()].slice(-MAX_LOGGED_CALLS) };
}
