import { escapeControlCharacters } from '../util/control-characters.js';

export function print(text: string): void {
  process.stdout.write(`${escapeControlCharacters(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For the person, on stderr: stdout belongs to results, or to MCP. */
export function printToStderr(text: string): void {
  process.stderr.write(`${escapeControlCharacters(text)}\n`);
}

export function warn(message: string): void {
  printToStderr(`pagewire: ${message}`);
}
