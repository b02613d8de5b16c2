import { leftOutFault } from '../../core/faults.js';
import type { ToolListFault } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';

/** The names that a standard registry takes. */
export const VALID_TOOL_NAME = /^[\w.-]{1,128}$/;

export function duplicateNameFault(name: string): ToolListFault {
  return leftOutFault(name, 'another tool of its document has that name', 'duplicate');
}

/** What a standard registry has against these two, if anything. */
export function invalidToolFault(name: string, description: unknown): ToolListFault | undefined {
  if (!VALID_TOOL_NAME.test(name)) return leftOutFault(name, 'the browser refuses its name', 'name');
  return description ? undefined : leftOutFault(name, 'it has no description', 'description');
}

/** A registry has one kind of error for a bad name, an empty description and a name that is taken. */
export function rejectedRegistrationFault(name: string, description: unknown, reason: Error): ToolListFault {
  const otherwise =
    reason.name === 'InvalidStateError'
      ? duplicateNameFault(name)
      : leftOutFault(name, errorMessage(reason).replace(/\.$/, ''));
  return invalidToolFault(name, description) ?? otherwise;
}
