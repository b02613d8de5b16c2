import { printable } from '../util/printable.js';

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For the person, on stderr: stdout belongs to results, or to MCP. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(message: string): void {
  tell(`pagewire: ${message}`);
}
