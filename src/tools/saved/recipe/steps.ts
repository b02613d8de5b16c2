// What makes a list of steps whole, whether it is run at once or saved.
import { STEP_KINDS, type Step } from '../../../core/automation.js';
import { MAX_STEPS } from '../../../core/step.js';
import { MAX_TARGET_LENGTH } from '../../../core/target.js';
import { isObject, type JsonObject } from '../../../util/json.js';

/** What each kind of step can't do without, and what its value is. */
const NEEDS: Record<Step['do'], { target?: true; value?: string }> = {
  click: { target: true },
  fill: { value: 'the text, which may be empty' },
  select: { target: true, value: "the option's name" },
  check: { target: true },
  uncheck: { target: true },
  press: { value: 'a key such as Enter or Control+A' },
  hover: { target: true },
  drag: { target: true, value: 'the reference or name of where it goes' },
  scroll: {},
  upload: { target: true, value: "the file's path" },
  wait: { value: 'the text to wait for' },
};

/** A key that prints, with which a password can be typed one step at a time. */
const CHARACTER = /^\s*(shift\s*\+\s*)?(.|key[a-z]|digit\d|numpad\d)\s*$/isu;

/** `more` holds further keywords for a step, and for its target and value. */
export function stepsSchema(more: Partial<Record<'step' | 'target' | 'value', JsonObject>> = {}): JsonObject {
  const properties = {
    do: { type: 'string', enum: STEP_KINDS },
    target: { type: 'string', maxLength: MAX_TARGET_LENGTH, ...more.target },
    value: { type: 'string', ...more.value },
  };
  return { type: 'array', maxItems: MAX_STEPS, items: { type: 'object', properties, required: ['do'], ...more.step } };
}

/** What a step lacks, in words that follow "needs". */
export function describeMissingField({ do: kind, target, value }: Step): string | undefined {
  const needs = NEEDS[kind];
  if (needs.target && !target?.trim()) return 'a target: a reference such as e12, or a name';
  const hasValue =
    kind === 'fill' || kind === 'select' ? value !== undefined : value?.trim() || (kind === 'press' && value);
  return needs.value && !hasValue ? `a value: ${needs.value}` : undefined;
}

export function stepTypesText({ do: kind, value = '' }: Step): boolean {
  return kind === 'fill' || (kind === 'press' && CHARACTER.test(value));
}

/** The fields of a step that name an element. */
export function targetFieldsOf(step: Step): ('target' | 'value')[] {
  return step.do === 'drag' ? ['target', 'value'] : ['target'];
}

/** Models give a quantity as a number, and several options or files as a list. */
export function asStepText(value: unknown): unknown {
  if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value.join('\n');
  return typeof value === 'number' || typeof value === 'boolean' ? `${value}` : value;
}

export function stringifyStepValues(input: JsonObject): JsonObject {
  if (!Array.isArray(input.steps)) return input;
  const withText = (step: unknown): unknown =>
    isObject(step) && 'value' in step ? { ...step, value: asStepText(step.value) } : step;
  return { ...input, steps: input.steps.map(withText) };
}
