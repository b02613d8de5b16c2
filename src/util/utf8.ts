import { PagewireError } from '../core/errors.js';
import { logIgnored } from './ignore.js';

/**
 * Decodes UTF-8 strictly, dropping a byte order mark, or throws `invalid_input`. `what` begins the error message, as in
 * "The request", and `fix` ends it.
 */
export function decodeUtf8(bytes: Uint8Array, what: string, fix = 'Send it as UTF-8.'): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    logIgnored(error);
    throw new PagewireError('invalid_input', `${what} is not UTF-8. ${fix}`);
  }
}
