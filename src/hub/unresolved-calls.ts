import { type RefusedCall, refusedCallError } from '../core/refused-request.js';
import type { Caller } from './call-log.js';
import type { Hub } from './hub.js';

/**
 * Runs `resolve`, which finds a call's tool and tab. If that fails, the call never reaches `Hub.call`, so it is logged
 * here.
 */
export async function resolveOrLog<Resolved>(
  hub: Hub,
  wanted: string,
  input: unknown,
  caller: Caller,
  resolve: () => Resolved | Promise<Resolved>,
): Promise<Resolved> {
  try {
    return await resolve();
  } catch (cause) {
    hub.logUnresolvedCall(wanted, input, caller, cause);
    throw cause;
  }
}

/** Logs a call whose request a front could not read. The record has no arguments. */
export function logRefusedCall(hub: Hub, { name = '(unknown)', reason }: RefusedCall, caller: string): void {
  hub.logUnresolvedCall(name, undefined, { caller }, refusedCallError(reason));
}
