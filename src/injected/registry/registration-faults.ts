import { leftOutFault } from '../../core/faults.js';
import type { ToolListFault } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';

/** The tool names that a standard registry accepts. */
export const VALID_TOOL_NAME = /^[\w.-]{1,128}$/;

/** The fault for a tool that is not listed because its name is already in use. */
export function duplicateNameFault(name: string): ToolListFault {
  return leftOutFault(name, 'another tool of its document has that name', 'duplicate');
}

/** The fault for a name or description that a standard registry would reject. Undefined if both are valid. */
export function invalidToolFault(name: string, description: unknown): ToolListFault | undefined {
  if (!VALID_TOOL_NAME.test(name)) return leftOutFault(name, 'the browser refuses its name', 'name');
  return description ? undefined : leftOutFault(name, 'it has no description', 'description');
}

/**
 * The fault for a rejected `registerTool`. A registry throws the same error for a bad name, an empty description and a
 * duplicate name, so this works out which it was.
 */
export function rejectedRegistrationFault(name: string, description: unknown, reason: Error): ToolListFault {
  const otherwise =
    reason.name === 'InvalidStateError'
      ? duplicateNameFault(name)
      : leftOutFault(name, errorMessage(reason).replace(/\.$/, ''));
  return invalidToolFault(name, description) ?? otherwise;
}
