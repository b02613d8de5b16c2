// The schema and the required fields of steps, for `webmcp_act` and saved tools alike.
import { MAX_STEPS, STEP_KINDS, type Step } from '../../../core/step.js';
import { MAX_TARGET_LENGTH } from '../../../core/target.js';
import { isObject, type JsonObject } from '../../../util/json.js';

/** The fields that each kind of step requires, and the words for its value in an error. */
const NEEDS: Record<Step['do'], { target?: true; value?: string }> = {
  click: { target: true },
  double_click: { target: true },
  right_click: { target: true },
  type: { value: 'the text to add' },
  collect: { target: true },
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

/** A key that types a character. Such steps can spell out a password. */
const CHARACTER = /^\s*(shift\s*\+\s*)?(.|key[a-z]|digit\d|numpad\d)\s*$/isu;

/** As a literal type, from which `defineTool` derives that of a tool's input. */
type StepsSchema = {
  type: 'array';
  maxItems: number;
  items: {
    type: 'object';
    properties: {
      do: { type: 'string'; enum: typeof STEP_KINDS };
      target: { type: 'string' };
      value: { type: 'string' };
      optional: { type: 'boolean' };
      answer: { type: 'string' };
    };
    required: ['do'];
  };
};

/** The JSON Schema of a list of steps. `more` adds keywords to a step, and to its fields. */
export function stepsSchema(
  more: Partial<Record<'step' | 'target' | 'value' | 'optional' | 'answer', JsonObject>> = {},
): StepsSchema {
  const properties = {
    do: { type: 'string', enum: STEP_KINDS },
    target: { type: 'string', maxLength: MAX_TARGET_LENGTH, ...more.target },
    value: { type: 'string', ...more.value },
    optional: { type: 'boolean', ...more.optional },
    answer: { type: 'string', ...more.answer },
  } as const;
  return { type: 'array', maxItems: MAX_STEPS, items: { type: 'object', properties, required: ['do'], ...more.step } };
}

/** The required field that a step lacks, if any, in words that follow "needs". */
export function describeMissingField({ do: kind, target, value }: Step): string | undefined {
  const needs = NEEDS[kind];
  if (needs.target && !target?.trim()) return 'a target: a reference such as e12, or a name';
  const hasValue =
    kind === 'fill' || kind === 'select'
      ? value !== undefined
      : value?.trim() || ((kind === 'press' || kind === 'type') && value);
  return needs.value && !hasValue ? `a value: ${needs.value}` : undefined;
}

/** Whether a step enters text, which may be a secret: a `fill`, a `type`, or a `press` of a character. */
export function stepTypesText({ do: kind, value = '' }: Step): boolean {
  return stepEntersValue({ do: kind }) || (kind === 'press' && CHARACTER.test(value));
}

/** The fields of a step that a saved tool's file has, in their order there. */
export function storedFieldsOf({ do: kind, target, value, optional, answer }: Step): Step {
  return { do: kind, target, value, optional: optional || undefined, answer };
}

/** Whether all of a step's value is text for one field. */
export function stepEntersValue({ do: kind }: Step): boolean {
  return kind === 'fill' || kind === 'type';
}

/**
 * Converts a step's value to text where models give another type: a number, a boolean, or a list of options or files.
 */
export function asStepText(value: unknown): unknown {
  if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value.join('\n');
  return typeof value === 'number' || typeof value === 'boolean' ? `${value}` : value;
}

/** A copy of the input in which each step's value and answer have gone through `asStepText`. */
export function stringifyStepValues(input: JsonObject): JsonObject {
  if (!Array.isArray(input.steps)) return input;
  const withText = (step: unknown): unknown => {
    if (!isObject(step)) return step;
    const texts = ['value', 'answer'].filter((field) => field in step).map((field) => [field, asStepText(step[field])]);
    return { ...step, ...Object.fromEntries(texts) };
  };
  return { ...input, steps: input.steps.map(withText) };
}
