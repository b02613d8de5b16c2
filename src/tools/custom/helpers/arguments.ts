// The schemas of the helpers' arguments, which come from the sandbox and are not trusted. Each takes the argument's name
// for its error, and context.ts puts the helper's name before that.
import * as z from 'zod';
import { isObject } from '../../../util/json.js';
import type { CustomToolCall } from './call.js';

/** The main thread's half of a function such as `click` that a `cdp` tool calls. It validates its arguments. */
export type Helper = (call: CustomToolCall, args: readonly unknown[]) => unknown;

type Parsed<Schemas extends readonly z.ZodType[]> = { -readonly [Index in keyof Schemas]: z.output<Schemas[Index]> };

/** Defines a custom tool helper by a schema for each of its positional arguments. Further arguments are ignored. */
export function defineHelper<const Schemas extends readonly z.ZodType[]>(
  schemas: Schemas,
  run: (call: CustomToolCall, args: Parsed<Schemas>) => unknown,
): Helper {
  return (call, args) => run(call, schemas.map((schema, at) => parseArgument(schema, args[at])) as Parsed<Schemas>);
}

/** Validates one argument of a helper, and throws the first fault as a plain error. */
export function parseArgument<Output>(schema: z.ZodType<Output>, given: unknown): Output {
  const { data, error } = schema.safeParse(given);
  if (error) throw new Error(error.issues[0]?.message);
  return data;
}

/** A helper's argument that may be left out. Null counts as left out. */
export function withDefault<Output>(schema: z.ZodType<Output>, fallback: unknown): z.ZodType<Output> {
  return z
    .any()
    .optional()
    .transform((given) => given ?? fallback)
    .pipe(schema);
}

/** The schema of a helper's argument that has to be a string. Its error names the argument. */
export function stringArgument(name: string): z.ZodString {
  return z.string(`${name} must be a string.`);
}

/** The schema of a helper's argument that has to be a finite number. Its error names the argument. */
export function numberArgument(name: string): z.ZodNumber {
  return z.number(`${name} must be a finite number.`);
}

/** The schema of a helper's argument that has to be true or false. Its error names the argument. */
export function booleanArgument(name: string): z.ZodBoolean {
  return z.boolean(`${name} must be true or false.`);
}

/** The schema of a helper's argument that has to be a positive integer. Its error names the argument. */
export function positiveIntegerArgument(name: string): z.ZodNumber {
  const error = `${name} must be a positive integer.`;
  return z.int(error).min(1, error);
}

/** The schema of a helper's argument that has to be one of `words`. Its error names the argument. */
export function enumArgument<Word extends string>(name: string, words: readonly Word[]): z.ZodType<Word> {
  return z.enum(words, `${name} must be one of ${words.join(', ')}.`);
}

/** A helper's optional time, which is given in seconds and parsed to milliseconds. */
export function secondsArgument(name: string, fallback: number): z.ZodType<number> {
  const seconds = numberArgument(name).min(0, `${name} must not be negative.`);
  return withDefault(seconds, fallback).transform((given) => 1000 * given);
}

/** A helper's optional object with any members. It is empty if it is left out. */
export function objectArgument(name: string): z.ZodType<Record<string, unknown>> {
  return withDefault(z.looseObject({}, `${name} must be an object.`), {});
}

/** A helper's optional array. It is empty if it is left out. */
export function arrayArgument<Item>(name: string, item: z.ZodType<Item>): z.ZodType<Item[]> {
  return withDefault(z.array(item, `${name} must be an array.`), []);
}

/** A helper's optional object of options. An unknown one is refused, with the names of those that there are. */
export function optionsArgument<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const options = z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown option: ${issue.keys[0]}. It takes ${Object.keys(shape).join(', ')}.`
        : 'options must be an object.',
  });
  return withDefault(options, {});
}

const NOT_A_SELECTOR = 'The target must be a CSS selector, or a node with a backendNodeId.';
const NODE = z.object({ backendNodeId: positiveIntegerArgument('backendNodeId') });

/** The element that a helper works on: a CSS selector, or a node of `accessibilitySnapshot`, which is parsed to its id. */
export const SELECTOR_ARGUMENT = z.union(
  [z.string().min(1, NOT_A_SELECTOR), NODE.transform(({ backendNodeId }) => backendNodeId)],
  {
    error: ({ input, errors }) =>
      isObject(input) && 'backendNodeId' in input ? errors[1]?.[0]?.message : NOT_A_SELECTOR,
  },
);

/** A tab for a helper: its target id, or an object that has one, as from `listTabs`. */
export const TAB_ARGUMENT = z.preprocess(
  (given) => (isObject(given) ? given.targetId : given),
  stringArgument('targetId'),
);

/** The paths of the files that a helper or a raw command uploads. */
export const PATHS_ARGUMENT = arrayArgument('The paths', stringArgument('A path'));
