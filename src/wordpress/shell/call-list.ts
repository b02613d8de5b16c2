import { excerpt } from '../../core/call-log.js';
import { messageOf } from '../../core/errors.js';
import { MAX_SHOWN_CALLS } from '../../core/limits.js';
import type { RelayCall } from '../../page/index.js';
import type { AgentCall, Store } from './state.js';

/** The agent's latest calls, for the person who watches. */
export class CallList {
  readonly #store: Store;
  #lastId = 0;

  constructor(store: Store) {
    this.#store = store;
  }

  add({ name, input, outcome }: RelayCall): void {
    const store = this.#store;
    const subject = excerpt(input.path ?? input.url ?? input.newName ?? input.name ?? input.code);
    const call: AgentCall = { id: ++this.#lastId, tool: name, subject, input: excerpt(input), status: 'running' };
    const startedAt = performance.now();
    store.set({ calls: [call, ...store.state.calls].slice(0, MAX_SHOWN_CALLS) });
    const end = (status: AgentCall['status'], result: unknown): void => {
      const ended = { ...call, status, result: excerpt(result), durationMs: performance.now() - startedAt };
      store.set({ calls: store.state.calls.map((each) => (each === call ? ended : each)) });
    };
    outcome.then(
      ({ status, output, errorText }) =>
        status === 'error' || status === 'canceled' ? end('failed', errorText ?? status) : end('done', output),
      (cause) => end('failed', messageOf(cause)),
    );
  }
}
