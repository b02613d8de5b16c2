import type { ToolListFault } from './tool.js';

/** How many faults, which say why tools were left out, are kept with one tool list. */
export const MAX_FAULTS_PER_LIST = 20;

/** The fault that says why one tool is missing from a list. */
export function leftOutFault(tool: string, cause: string, kind: ToolListFault['kind'] = 'left-out'): ToolListFault {
  return { kind, tool, text: `"${tool}" is left out: ${cause}.` };
}
