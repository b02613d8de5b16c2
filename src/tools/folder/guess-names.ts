import { readFileSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import { attempt } from '../../util/ignore.js';

/** The size of one file under `--site-tools`, in bytes. */
export const MAX_SITE_TOOL_FILE_SIZE = 8_000_000;

/** A `name` property as JSON or JavaScript writes it. */
const NAME = /\bname["']?\s*:\s*["'`]([\w.-]+)/g;

/**
 * Guesses the names of the tools in a broken file, so that a call of one can be told why it is missing: the file's own
 * name, and every `name` in its text.
 */
export function guessToolNames(file: string): string[] {
  const text = attempt(() => statSync(file).size <= MAX_SITE_TOOL_FILE_SIZE && readFileSync(file, 'utf8')) || '';
  // A file in UTF-16 has a zero byte beside each letter.
  const names = [...text.replaceAll('\0', '').matchAll(NAME)].map(([, name = '']) => name);
  return [parse(file).name, ...names];
}
