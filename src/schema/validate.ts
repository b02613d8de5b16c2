import { PagewireError } from '../core/errors.js';
import { isDeeperThan, isObject, type JsonObject, MAX_VALUE_DEPTH } from '../util/json.js';
import { describeViolations } from './describe-violations.js';
import { getSchemaValidator, type SchemaValidator } from './violations.js';

/** The size of a call's arguments, in characters of JSON. */
export const MAX_INPUT_SIZE = 4_194_304;
/** How long validating a call's arguments against a page's schema may take. */
export const MAX_VALIDATION_MS = 250;

/** Runs synchronous `work`, and throws once it has taken `ms`. Only a host that can interrupt code provides one. */
export interface TimeLimitedRunner {
  <Result>(work: () => Result, ms: number): Result;
  /** @internal Queues slow validations, so that they take turns with the host's other work. */
  queue?<Result>(
    schema: JsonObject,
    signal: AbortSignal | undefined,
    check: ValidationTask<Result>,
  ): Result | Promise<Result>;
}

/**
 * A validation that does its work through the runner that it is given. It may run twice, so it must have no effects.
 */
export type ValidationTask<Result> = (interrupt: TimeLimitedRunner | undefined) => Result;

/**
 * Runs a validation against `schema` at once, or queues it behind other slow ones. Only then is the result a promise.
 */
export function runOrQueueValidation<Result>(
  schema: JsonObject,
  { interrupt, signal }: { interrupt?: TimeLimitedRunner; signal?: AbortSignal },
  check: ValidationTask<Result>,
): Result | Promise<Result> {
  return interrupt?.queue ? interrupt.queue(schema, signal, check) : check(interrupt);
}

/** Up to this product of a schema's weight and the input's size, validation is quick and needs no time limit. */
const CHEAP_WORK = 1_000_000;

/** Throws unless a call's arguments are an object within the limit on depth. */
export function assertBoundedInput(input: unknown): asserts input is JsonObject {
  if (!isObject(input)) throw new PagewireError('invalid_input', 'The arguments must be a JSON object.');
  if (isDeeperThan(input, MAX_VALUE_DEPTH)) throw inputTooLarge();
}

function inputTooLarge(): PagewireError {
  const limits = `${MAX_INPUT_SIZE} characters, ${MAX_VALUE_DEPTH} levels`;
  return new PagewireError('over_limit', `The arguments are over the limit (${limits}). Send less in one call.`);
}

/** Throws `invalid_input` unless `input` fits the schema. The message names each bad field, its rule and its value. */
export function validateInput(
  schema: JsonObject,
  input: unknown,
  interrupt?: TimeLimitedRunner,
): asserts input is JsonObject {
  validateToJson(schema, input, interrupt);
}

/** As `validateInput`, and returns the input's JSON, which was made to measure it. `lead` begins the error's message. */
export function validateToJson(
  schema: JsonObject,
  input: unknown,
  interrupt?: TimeLimitedRunner,
  lead = 'The tool was not called.',
): string {
  return runWithValidator(schema, input, interrupt, ({ violations }, json) => {
    const faults = describeViolations(violations(input as JsonObject));
    if (faults) throw new PagewireError('invalid_input', `${lead} ${faults}`);
    return json;
  });
}

/** Runs `work` with the schema's validator. Throws a `PagewireError` if the input is too large or the work too slow. */
export function runWithValidator<Result>(
  schema: JsonObject,
  input: unknown,
  interrupt: TimeLimitedRunner | undefined,
  work: (validator: SchemaValidator, json: string) => Result,
): Result {
  assertBoundedInput(input);
  const json = JSON.stringify(input);
  const size = json.length;
  if (size > MAX_INPUT_SIZE) throw inputTooLarge();
  const validator = getSchemaValidator(schema);
  const run = (): Result => work(validator, json);
  try {
    return interrupt && validator.weight * size > CHEAP_WORK ? interrupt(run, MAX_VALIDATION_MS) : run();
  } catch (error) {
    if (error instanceof PagewireError) throw error;
    // The validator makes a URI of each name.
    if (error instanceof URIError) {
      const cause = 'the name of a property has half of a character (a lone surrogate). Correct the name';
      throw new PagewireError('invalid_input', `The tool was not called: ${cause}.`);
    }
    const cause = `a $ref in the tool's schema loops, or checking it takes over ${MAX_VALIDATION_MS} ms`;
    throw new PagewireError('over_limit', `The tool was not called: ${cause}. The site has to fix the schema.`);
  }
}
