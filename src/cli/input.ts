// The bytes that a command is given, as text.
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
 * Node has put U+FFFD for each bad byte of an argument. Only Linux still has the bytes, and not behind `npx`, so
 * elsewhere the character may be meant, and gets a warning.
 */
export function assertUtf8Arguments(): void {
  const typed = process.argv.slice(2);
  for (const [index, text] of typed.entries()) {
    if (!text.includes('\ufffd')) continue;
    // By its number, since it may hold a secret.
    const what = `Argument ${index + 1}`;
    const raw = existsSync(RAW_ARGUMENTS) ? readFileSync(RAW_ARGUMENTS, 'latin1').split('\0').slice(0, -1) : [];
    decodeUtf8(Buffer.from(raw.at(index - typed.length) ?? '', 'latin1'), what, FIX);
    warn(`${what} holds U+FFFD, which may stand for bytes that were not UTF-8. If so: ${FIX}`);
  }
}
