// Decodes a command's stdin and arguments as strict UTF-8.
import { existsSync, readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { decodeUtf8 } from '../util/utf8.js';
import { warn } from './terminal.js';

const RAW_ARGUMENTS = '/proc/self/cmdline';
const FIX = 'Set the terminal to UTF-8, or save the script that holds the command as UTF-8.';

export async function readStdin(): Promise<string> {
  return decodeUtf8(await buffer(process.stdin), 'The text on stdin');
}

/**
 * Throws if a command-line argument was not UTF-8. Node has replaced each bad byte with U+FFFD, and the original bytes
 * are available only on Linux, and not behind `npx`. Elsewhere the character may be intended, and gets a warning.
 */
export function assertUtf8Arguments(): void {
  const typed = process.argv.slice(2);
  for (const [index, text] of typed.entries()) {
    if (!text.includes('\ufffd')) continue;
    // The argument is named by its number, since it may hold a secret.
    const what = `Argument ${index + 1}`;
    const raw = existsSync(RAW_ARGUMENTS) ? readFileSync(RAW_ARGUMENTS, 'latin1').split('\0').slice(0, -1) : [];
    decodeUtf8(Buffer.from(raw.at(index - typed.length) ?? '', 'latin1'), what, FIX);
    warn(`${what} holds U+FFFD, which may stand for bytes that were not UTF-8. If so: ${FIX}`);
  }
}
