import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../error-message.js';
import { decodeUtf8 } from '../utf8.js';

/** Formats an offset in a file's text as `name:line:column`. */
export function formatFileLocation(name: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${name}:${lines.length}:${(lines.at(-1) as string).length + 1}`;
}

/** Decodes a file that a person wrote. Bad UTF-8 is an `invalid_input` error that begins with its line and column. */
export function decodeTextFile(name: string, bytes: Uint8Array): string {
  try {
    return decodeUtf8(bytes, 'This', 'Save the file as UTF-8.');
  } catch (cause) {
    const marked = new TextDecoder().decode(bytes);
    throw new PagewireError(
      'invalid_input',
      `${formatFileLocation(name, marked, marked.indexOf('\ufffd'))}: ${errorMessage(cause)}`,
    );
  }
}
