import { messageOf } from './errors.js';
import { FAULT_KINDS, type Fault, type JsonObject, MAX_NAME_LENGTH } from './tool.js';
import type { ToolSource } from './tool-source.js';

export const MOST_FAULTS = 20;
const LONGEST_TEXT = 600;

export function leftOut(tool: string, cause: string, kind: Fault['kind'] = 'left-out'): Fault {
  return { kind, tool, text: `"${tool}" is left out: ${cause}.` };
}

/** Reads what a page reports: faults, or the bare sentences that older page scripts and users' sources give. */
export function readFaults(reported: unknown): Fault[] {
  return (Array.isArray(reported) ? reported.slice(0, MOST_FAULTS) : []).map((claimed) => {
    const { kind, tool, text = claimed } = Object(claimed) as JsonObject;
    return {
      kind: FAULT_KINDS.find((known) => known === kind) ?? 'left-out',
      tool: typeof tool === 'string' ? tool.slice(0, MAX_NAME_LENGTH) : undefined,
      text: messageOf(text).slice(0, LONGEST_TEXT),
    };
  });
}

export function faultsOf(source: ToolSource): readonly Fault[] {
  return source.faults?.() ?? readFaults(source.problems?.());
}
