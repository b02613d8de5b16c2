import { messageOf } from '../../core/errors.js';
import { leftOut } from '../../core/faults.js';
import type { Fault } from '../../core/tool.js';

/** The names that a standard registry takes. */
export const VALID_TOOL_NAME = /^[\w.-]{1,128}$/;

export function duplicateNameFault(name: string): Fault {
  return leftOut(name, 'another tool of its document has that name', 'duplicate');
}

/** What a standard registry has against these two, if anything. */
export function invalidToolFault(name: string, description: unknown): Fault | undefined {
  if (!VALID_TOOL_NAME.test(name)) return leftOut(name, 'the browser refuses its name', 'name');
  return description ? undefined : leftOut(name, 'it has no description', 'description');
}

/** A registry has one kind of error for a bad name, an empty description and a name that is taken. */
export function rejectedRegistrationFault(name: string, description: unknown, reason: Error): Fault {
  const otherwise =
    reason.name === 'InvalidStateError'
      ? duplicateNameFault(name)
      : leftOut(name, messageOf(reason).replace(/\.$/, ''));
  return invalidToolFault(name, description) ?? otherwise;
}
