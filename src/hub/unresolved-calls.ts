import type { Caller } from './call-log.js';
import type { Hub } from './hub.js';
import { type RefusedCall, refusedCallError } from './refused-request.js';

/** Runs the search for a call's tool and page. A call that it fails for never reaches `hub.call`, so it is logged here. */
export async function resolveOrLog<Placed>(
  hub: Hub,
  wanted: string,
  input: unknown,
  caller: Caller,
  place: () => Placed | Promise<Placed>,
): Promise<Placed> {
  try {
    return await place();
  } catch (cause) {
    hub.logUnresolvedCall(wanted, input, caller, cause);
    throw cause;
  }
}

/** Logs a call whose request a front could not read. The record has no arguments. */
export function logRefusedCall(hub: Hub, { name = '(unknown)', reason }: RefusedCall, caller: string): void {
  hub.logUnresolvedCall(name, undefined, { caller }, refusedCallError(reason));
}
