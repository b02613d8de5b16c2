import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../error-message.js';
import { decodeUtf8 } from '../utf8.js';

/** `name:line:column`. */
export function formatFileLocation(name: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${name}:${lines.length}:${(lines.at(-1) as string).length + 1}`;
}

/** The text of a file that a person wrote. A fault is an `invalid_input` that begins with its place. */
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
