import { PagewireError } from '../core/errors.js';
import { isObject, type JsonObject } from '../util/json.js';
import { describeUnknownKey } from '../util/unknown-key.js';
import { formatInputPath } from './describe-violations.js';
import { assertBoundedInput, validateInput } from './validate.js';
import type { Violation } from './violations.js';

/**
 * Like `validateInput`, for pagewire's own tools: it also rejects unknown keys. Their schemas can't say so with
 * `additionalProperties: false`, which not every provider accepts.
 */
export function validateBuiltInInput(schema: JsonObject, input: unknown): asserts input is JsonObject {
  assertBoundedInput(input);
  // This comes first, since a misspelt key is often why a required one is missing.
  assertKnownKeys(schema, input, []);
  validateInput(schema, input);
}

function assertKnownKeys({ properties, required, items }: JsonObject, value: unknown, path: Violation['path']): void {
  if (Array.isArray(value) && isObject(items))
    for (const [index, item] of value.entries()) assertKnownKeys(items, item, [...path, index]);
  if (!isObject(value) || !isObject(properties)) return;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const place = path.length ? formatInputPath(path) : 'this tool';
  const fault = describeUnknownKey(keys, Object.keys(properties), place, required as string[] | undefined);
  if (fault) throw new PagewireError('invalid_input', `The tool was not called. ${fault}`);
  for (const key of keys) assertKnownKeys(properties[key] as JsonObject, value[key], [...path, key]);
}
