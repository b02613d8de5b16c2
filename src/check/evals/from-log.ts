// Turns the call log into an evals file. The log does not hold everything, so each case's comment says what is missing.

import { type CallRecord, MAX_LOGGED_CALLS, REFUSED_STATES } from '../../hub/call-log.js';
import { BUILT_IN_PREFIX } from '../../hub/policy.js';
import { isObject, type JsonObject, MAX_LOGGED_TEXT, parseToolResultText } from '../../util/json.js';
import { MASK_TEXT } from '../../util/secret-mask.js';
import { type Inspection, PAGE_VIEW_TOOLS } from '../inspection.js';
import type { EvalCase, ExpectedCall } from './format.js';

const ANSWERED: CallRecord['outcome'][] = ['completed', 'awaiting_submission', 'error'];
const READ_ONLY_TOOLS: string[] = [
  PAGE_VIEW_TOOLS.reading,
  PAGE_VIEW_TOOLS.screenshot,
  PAGE_VIEW_TOOLS.console,
  'webmcp_read_network',
];

/**
 * Turns logged calls into eval cases that replay them. There is one case a tab, since a call may build on earlier ones.
 */
export function evalCasesFromLog({ calls, pages }: Pick<Inspection, 'calls' | 'pages'>): EvalCase[] {
  const isFull = calls.length >= MAX_LOGGED_CALLS;
  // The playground's tools are in no page that a test could open.
  const log = calls.filter(({ tab_id }) => pages.find(({ id }) => id === tab_id)?.kind !== 'built-in');
  const tabs = [...new Set(log.map(({ tab_id }) => tab_id))].map((tab) => log.filter(({ tab_id }) => tab_id === tab));
  return tabs.map((records) => caseOf(records, isFull)).filter(({ expectedCall }) => expectedCall?.length);
}

function caseOf(records: CallRecord[], isFull: boolean): EvalCase {
  const expectedCall: ExpectedCall[] = [];
  const remarks = isFull ? ['The log is full, so earlier calls may be missing, and answers are not checked.'] : [];
  /** Whether replaying the calls so far puts the page in the state that it had, so that results can be compared. */
  let isInStep = !isFull;
  for (const record of records) {
    const { tool, outcome, input, result = '' } = record;
    const reason = whyNotReplayed(record);
    if (reason) {
      const mayHaveActed = !REFUSED_STATES.includes(outcome) && !READ_ONLY_TOOLS.includes(tool);
      const effect = mayHaveActed
        ? ' It may have changed the page, so later answers are not checked, and later calls may fail.'
        : '';
      remarks.push(`Left out before call ${expectedCall.length + 1}: ${tool}, since ${reason}.${effect}`);
      isInStep &&= !mayHaveActed;
      continue;
    }
    const isMasked = result.includes(MASK_TEXT);
    const isPartial = isMasked || result.length > MAX_LOGGED_TEXT;
    const call: ExpectedCall = { functionName: tool, arguments: literal(parseToolResultText(input)) as JsonObject };
    const held = isMasked ? 'no secret' : 'only the beginning';
    if (isPartial) remarks.push(`The log holds ${held} of result ${expectedCall.length + 1}, so that is not checked.`);
    if (outcome === 'error') call.result = expectedError(result, isPartial);
    else if (outcome === 'awaiting_submission') call.result = 'pending form submission';
    else if (result && isInStep && !isPartial) call.result = literal(parseToolResultText(result));
    expectedCall.push(call);
  }
  const [{ tab_id, origin }] = records as [CallRecord];
  return { name: `Tab ${tab_id}, ${origin}`, comment: remarks.join(' ') || undefined, messages: [], expectedCall };
}

function whyNotReplayed({ tool, outcome, input }: CallRecord): string | undefined {
  if (tool.startsWith(BUILT_IN_PREFIX)) return "it is pagewire's own tool";
  if (REFUSED_STATES.includes(outcome)) return `it was refused (${outcome})`;
  if (!ANSWERED.includes(outcome)) return `the log has no answer to it (${outcome})`;
  if (input.includes(MASK_TEXT)) return 'it has a secret that the log does not hold, so write that call in yourself';
  return isObject(parseToolResultText(input)) ? undefined : 'the log holds only the beginning of its input';
}

/** The log has the text of what was thrown, or the whole of a result that is marked as an error. */
function expectedError(text: string, isPartial: boolean): JsonObject {
  const value = parseToolResultText(text);
  if (isObject(value) && value.isError === true) return isPartial ? { isError: true } : (literal(value) as JsonObject);
  return { error: isPartial ? { $any: true } : text };
}

/** Data with a key such as `$ref` must not be read as a constraint. */
function literal(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(literal);
  if (!isObject(value)) return value;
  if (Object.keys(value).some((key) => key.startsWith('$'))) return { $eq: value };
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, literal(part)]));
}
