import { PagewireError } from '../core/errors.js';
import { logIgnored } from './ignore.js';

/**
 * The text of bytes that a person or a client wrote, without a byte order mark. `what` begins the error's sentence,
 * as in "The request", and `fix` ends the message.
 */
export function decodeUtf8(bytes: Uint8Array, what: string, fix = 'Send it as UTF-8.'): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    logIgnored(error);
    throw new PagewireError('invalid_input', `${what} is not UTF-8. ${fix}`);
  }
}
