import { errorMessage } from '../util/error-message.js';
import type { JsonObject } from '../util/json.js';
import { FAULT_KINDS, MAX_NAME_LENGTH, type ToolListFault } from './tool.js';

/** How many faults, which say why tools were left out, are kept with one tool list. */
export const MAX_FAULTS_PER_LIST = 20;
const MAX_FAULT_TEXT = 600;

/** The fault that says why one tool is missing from a list. */
export function leftOutFault(tool: string, cause: string, kind: ToolListFault['kind'] = 'left-out'): ToolListFault {
  return { kind, tool, text: `"${tool}" is left out: ${cause}.` };
}

/** Makes well-formed faults of bounded size from the untrusted ones that a page reports. */
export function parseFaults(reported: unknown): ToolListFault[] {
  return (Array.isArray(reported) ? reported.slice(0, MAX_FAULTS_PER_LIST) : []).map((claimed) => {
    const { kind, tool, text } = Object(claimed) as JsonObject;
    return {
      kind: FAULT_KINDS.find((known) => known === kind) ?? 'left-out',
      tool: typeof tool === 'string' ? tool.slice(0, MAX_NAME_LENGTH) : undefined,
      text: errorMessage(text).slice(0, MAX_FAULT_TEXT),
    };
  });
}
