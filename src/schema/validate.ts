import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { PagewireError } from '../core/errors.js';
import { deeperThan } from '../core/json.js';
import { MAX_INPUT_SIZE, MAX_VALIDATION_MS, MAX_VALUE_DEPTH } from '../core/limits.js';
import { isObject, type JsonObject } from '../core/tool.js';
import { repairSchema } from './repair.js';

/** Runs `work`, and throws once it has taken `ms`. Only a host with a way to interrupt code can give one. */
export type Interrupter = <Result>(work: () => Result, ms: number) => Result;

/** Keywords with which a small schema can ask for endless work. */
const COSTLY = /"(pattern|patternProperties|format|uniqueItems|\$ref)":/;
/** Up to this product of schema and input size, a check without such keywords is quick. */
const CHEAP_WORK = 1_000_000;
/** Errors that only say that something inside failed. */
const WRAPPERS = ['properties', 'items', 'prefixItems', '$ref', 'allOf', 'false'];
const MOST_ERRORS = 8;

const compiled = new WeakMap<JsonObject, { validator: Validator; weight: number }>();

export function assertBoundedInput(input: unknown): asserts input is JsonObject {
  if (!isObject(input)) throw new PagewireError('invalid_input', 'The arguments must be a JSON object.');
  if (deeperThan(input, MAX_VALUE_DEPTH)) throw inputTooLarge();
}

function inputTooLarge(): PagewireError {
  const limits = `${MAX_INPUT_SIZE} characters, ${MAX_VALUE_DEPTH} levels`;
  return new PagewireError('over_limit', `The arguments are over the limit (${limits}). Send less in one call.`);
}

/** Throws a `PagewireError` that names the fields at fault, unless `input` fits the schema. */
export function validateInput(
  schema: JsonObject,
  input: unknown,
  interrupt?: Interrupter,
): asserts input is JsonObject {
  assertBoundedInput(input);
  const size = JSON.stringify(input).length;
  if (size > MAX_INPUT_SIZE) throw inputTooLarge();
  const { validator, weight } = compile(schema);
  const bare = withoutPrototypes(input);
  const check = (): OutputUnit[] => validator.validate(bare).errors;
  let errors: OutputUnit[];
  try {
    errors = interrupt && weight * size > CHEAP_WORK ? interrupt(check, MAX_VALIDATION_MS) : check();
  } catch {
    const cause = `a $ref in the tool's schema loops, or checking it takes over ${MAX_VALIDATION_MS} ms`;
    throw new PagewireError('over_limit', `The tool was not called: ${cause}. The site has to fix the schema.`);
  }
  if (errors.length) throw new PagewireError('invalid_input', `The tool was not called. ${explain(errors)}`);
}

/** So that a property named "constructor" is not taken to be present in every object. */
function withoutPrototypes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (!isObject(value)) return value;
  const bare: JsonObject = Object.create(null);
  for (const key of Object.keys(value)) if (value[key] !== undefined) bare[key] = withoutPrototypes(value[key]);
  return bare;
}

function compile(schema: JsonObject): { validator: Validator; weight: number } {
  let entry = compiled.get(schema);
  if (!entry) {
    const repaired = repairSchema(schema);
    const text = JSON.stringify(repaired);
    entry = {
      validator: new Validator(repaired, '2020-12', false),
      weight: COSTLY.test(text) ? Infinity : text.length,
    };
    compiled.set(schema, entry);
  }
  return entry;
}

function explain(errors: OutputUnit[]): string {
  const causes = errors.filter(({ keyword }) => !WRAPPERS.includes(keyword));
  const faultyFields = new Set(causes.map(({ instanceLocation }) => fieldOf(instanceLocation).split('.')[0]));
  const lines = (causes.length ? causes : errors)
    // The validator also calls a declared property "additional" when its value is wrong.
    .filter(({ keyword, error }) => keyword !== 'additionalProperties' || !faultyFields.has(/"(.*)"/.exec(error)?.[1]))
    .map(({ instanceLocation, error }) => `${fieldOf(instanceLocation) || 'arguments'}: ${error}`);
  return [...new Set(lines)].slice(0, MOST_ERRORS).join(' ');
}

function fieldOf(pointer: string): string {
  return decodeURI(pointer).slice(2).replaceAll('/', '.').replaceAll('~1', '/').replaceAll('~0', '~');
}
