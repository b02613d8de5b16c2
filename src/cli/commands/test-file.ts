import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { EvalCase } from '../../check/evals/format.js';
import { readEvals } from '../../check/evals/read.js';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { type JsonPath, parseJsonFile } from '../../util/node/json-file.js';
import { warn } from '../terminal.js';

/** The size of the file of cases that `pagewire test` reads, in bytes. */
export const MAX_EVALS_FILE_SIZE = 4_194_304;

/** The cases of `pagewire test`, with their locations in their file. */
export interface EvalsFile {
  cases: EvalCase[];
  /** `path:line:column` of a case, a call, a mock or an emulation. */
  locationOf(part: object): string;
}

/** Reads and validates the file of `pagewire test`. Errors are `invalid_input`, with line and column. */
export async function readEvalsFile(path: string): Promise<EvalsFile> {
  const refuse = (message: string): never => {
    throw new PagewireError('invalid_input', message);
  };
  const bytes = await buffer(createReadStream(path, { end: MAX_EVALS_FILE_SIZE })).catch((cause) =>
    refuse(`${path} can't be read (${errorMessage(cause)}). Give the URL first, and then the evals file.`),
  );
  if (bytes.length > MAX_EVALS_FILE_SIZE) refuse(`${path} is over ${MAX_EVALS_FILE_SIZE} bytes. Split it.`);
  const { value, locationOf, assertExact } = parseJsonFile(path, bytes);
  // Only arguments and mocks must be exact. A rounded bound works as well, and a result is rounded like its expected value.
  assertExact((at) => at[1] === 'mocks' || (at.includes('arguments') && !/^\$[gl]te?$/.test(`${at.at(-1)}`)));
  const cases = readEvals(value, {
    refuse: (at, fault) => refuse(`${locationOf(at)}: ${fault}`),
    warn: (at, oddity) => warn(`${locationOf(at)}: ${oddity}`),
  });
  const paths = new Map(partsOf(cases, []));
  return { cases, locationOf: (part) => locationOf(paths.get(part) ?? []) };
}

function* partsOf(value: unknown, path: JsonPath): Generator<[object, JsonPath]> {
  if (typeof value !== 'object' || !value) return;
  yield [value, path];
  if ('functionName' in value) return;
  for (const [key, part] of Object.entries(value))
    yield* partsOf(part, [...path, Array.isArray(value) ? Number(key) : key]);
}
