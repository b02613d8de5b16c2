import { MAX_CALLS_PER_TURN, ModelError } from '../provider.js';
import { stringOrEmpty } from './unchecked-json.js';

/** A model's tool call, as far as its streamed fragments have arrived. */
export interface AssembledCall {
  type: 'call';
  id: string;
  name: string;
  arguments: string;
}

/** The error for a model's reply that has more than `MAX_CALLS_PER_TURN` tool calls. */
export function tooManyCallsError(): ModelError {
  return new ModelError('rejected', `One reply has over ${MAX_CALLS_PER_TURN} tool calls`);
}

/** Assembles a model's tool calls from streamed fragments, which may be interleaved. */
export class ToolCallAssembler {
  readonly calls: AssembledCall[] = [];
  readonly #byIndex = new Map<unknown, AssembledCall>();

  add(index: unknown, id: unknown, name: unknown, fragment: string): AssembledCall {
    let call = this.#byIndex.get(index ?? null);
    // Some servers give every call the same index, or none. A name then starts a call, unless its id says otherwise.
    if (call && name && call.name && (id ? id !== call.id : name !== call.name || call.arguments.endsWith('}')))
      call = this.calls.find((each) => id && each.id === id);
    if (!call) {
      call = { type: 'call', id: '', name: '', arguments: '' };
      if (this.calls.push(call) > MAX_CALLS_PER_TURN) throw tooManyCallsError();
    }
    this.#byIndex.set(index ?? null, call);
    call.id ||= stringOrEmpty(id);
    call.name ||= stringOrEmpty(name);
    call.arguments += fragment;
    return call;
  }
}
