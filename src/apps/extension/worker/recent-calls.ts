import type { Outcome } from '../../../core/tool.js';
import { MAX_NAME_LENGTH } from '../../../core/tool.js';
import { logIgnored } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import { createListeners } from '../../../util/listeners.js';
import { createThrottledTask } from '../../../util/throttled-task.js';
import type { CallLogEntry } from '../panel-messages.js';
import { readSessionValue, writeSessionValue } from './storage.js';

const MAX_KEPT_CALLS = 20;
const SAVING_GAP_MS = 1000;
const STATUSES: Outcome['status'][] = ['completed', 'error', 'canceled', 'awaiting_submission'];

/** Records the final status of a call in the popup's list. */
export type FinishCall = (status: CallLogEntry['status']) => void;

/**
 * The latest calls that passed through the extension, for its popup. Neither their input nor their results are kept.
 */
export class RecentCalls {
  latest: CallLogEntry[] = [];
  readonly #changes = createListeners();

  readonly onChange = this.#changes.add;

  constructor() {
    this.onChange(createThrottledTask(() => writeSessionValue('calls', this.latest), SAVING_GAP_MS).request);
    void readSessionValue<CallLogEntry[]>('calls').then((earlier = []) => {
      const ended = earlier.map(
        (call): CallLogEntry => (call.status === 'running' ? { ...call, status: 'unknown' } : call),
      );
      this.latest = [...this.latest, ...ended].slice(0, MAX_KEPT_CALLS);
      this.#changes.emit();
    });
  }

  begin(what: CallLogEntry['what'], origin: string): FinishCall {
    const call: CallLogEntry = { what, origin, at: Date.now(), status: 'running' };
    this.latest = [call, ...this.latest.slice(0, MAX_KEPT_CALLS - 1)];
    this.#changes.emit();
    return (status) => {
      call.status = status;
      this.#changes.emit();
    };
  }

  /**
   * Returns the functions that observe the messages between one agent and one document, and record the calls among
   * them.
   */
  observeWire(origin: string): { fromAgent(text: string): void; fromPage(text: string): void; end(): void } {
    const running = new Map<unknown, FinishCall>();
    function finish(id: unknown, status: CallLogEntry['status']): void {
      running.get(id)?.(status);
      running.delete(id);
    }
    return {
      fromAgent: (text) => {
        const { type, id, name } = JSON.parse(text);
        if (type === 'call') running.set(id, this.begin({ tool: name.slice(0, MAX_NAME_LENGTH) }, origin));
        if (type === 'cancel') finish(id, 'canceled');
      },
      fromPage(text) {
        const { type, id, outcome } = running.size ? parseMessage(text) : ({} as JsonObject);
        const { status } = Object(outcome);
        if (type === 'result') finish(id, STATUSES.includes(status) ? status : 'error');
      },
      end() {
        for (const id of running.keys()) finish(id, 'unknown');
      },
    };
  }
}

function parseMessage(text: string): JsonObject {
  try {
    return Object(JSON.parse(text));
  } catch (error) {
    logIgnored(error);
    return {};
  }
}
