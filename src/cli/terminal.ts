import { escapeControlCharacters } from '../util/control-characters.js';

/** Writes a line to stdout, with control characters escaped. */
export function print(text: string): void {
  process.stdout.write(`${escapeControlCharacters(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes a line for the person to stderr, since stdout belongs to results, or to MCP. */
export function printToStderr(text: string): void {
  process.stderr.write(`${escapeControlCharacters(text)}\n`);
}

/** Writes a line to stderr, after "pagewire:". */
export function warn(message: string): void {
  printToStderr(`pagewire: ${message}`);
}
