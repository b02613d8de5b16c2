/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { PendingApproval } from '../../core/approval.js';
import { parseReference } from '../../core/automation.js';
import { STEP_KINDS, type Step, targetFieldsOf } from '../../core/step.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { isObject } from '../../util/json.js';

/** `element` and `destination` are the role and name that the caller last read for the target, and for one in the value. */
type ShownStep = Step & { element?: string; destination?: string };

/** What stands between a step's target and its value. */
const JOINTS: Partial<Record<Step['do'], string>> = {
  click: 'while holding',
  double_click: 'while holding',
  right_click: 'while holding',
  fill: 'with',
  drag: 'to',
  wait: 'for',
  collect: 'by clicking again and again',
};

/**
 * The steps of a `webmcp_act` call that awaits approval. Undefined for other tools, and where a list of steps would
 * hide any of the input.
 */
export function stepsOfConsentRequest({
  tool,
  input: { steps, page = 0, ...rest },
}: PendingApproval): ShownStep[] | undefined {
  const isPlain = tool === 'webmcp_act' && typeof page === 'number' && !Object.keys(rest).length;
  return isPlain && Array.isArray(steps) && steps.every(isStep) ? steps : undefined;
}

function isStep(step: unknown): step is ShownStep {
  if (!isObject(step) || !STEP_KINDS.some((kind) => kind === step.do)) return false;
  return Object.entries(step).every(([key, field]) =>
    key === 'optional'
      ? typeof field === 'boolean'
      : /^(do|target|value|answer|element|destination)$/.test(key) && typeof field === 'string',
  );
}

/** Lists the steps of a `webmcp_act` call in an approval prompt. */
export function StepList({ steps }: { steps: ShownStep[] }): VNode {
  return (
    <ol>
      {steps.map(({ do: kind, target, value, element, destination, optional, answer }, index) => (
        <li key={index}>
          <strong>{kind}</strong>
          {target && (
            <>
              {' '}
              <code>{nameOf(target, element)}</code>
            </>
          )}
          {value !== undefined && (
            <>
              {JOINTS[kind] ? ` ${JOINTS[kind]} ` : target ? ': ' : ' '}
              <code>{targetFieldsOf({ do: kind }).includes('value') ? nameOf(value, destination) : quoted(value)}</code>
            </>
          )}
          {answer !== undefined && (
            <>
              , answering its prompt with <code>{quoted(answer)}</code>
            </>
          )}
          {optional && ', if it is there'}
        </li>
      ))}
    </ol>
  );
}

/** A caller may add any name to a reference, and only the reference counts. */
function nameOf(target: string, element: string | undefined): string {
  if (element) return escapeControlCharacters(element);
  const reference = parseReference(target);
  return reference === undefined ? quoted(target) : `e${reference} (an element whose name is not known)`;
}

function quoted(text: string): string {
  return escapeControlCharacters(JSON.stringify(text));
}
