import { readFileSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import { attempt } from '../../util/ignore.js';

/** In bytes in a file. */
export const MAX_SITE_TOOL_FILE_SIZE = 8_000_000;

/** A name as JSON or a script has it. */
const NAME = /\bname["']?\s*:\s*["'`]([\w.-]+)/g;

/** The names that a broken file's tools may have: the file's own name, and any that its text gives. */
export function guessToolNames(file: string): string[] {
  const text = attempt(() => statSync(file).size <= MAX_SITE_TOOL_FILE_SIZE && readFileSync(file, 'utf8')) || '';
  // A file in UTF-16 has a zero byte beside each letter.
  const names = [...text.replaceAll('\0', '').matchAll(NAME)].map(([, name = '']) => name);
  return [parse(file).name, ...names];
}
