import { logIgnored } from './ignore.js';

/** The message of any thrown value. It never throws, even for a page's object whose getters do. */
export function errorMessage(thrown: unknown): string {
  try {
    if (typeof thrown !== 'object' || !thrown) return String(thrown);
    const { message } = thrown as Error;
    if (message && typeof message === 'string') return message;
    return thrown instanceof Error ? thrown.name : JSON.stringify(thrown);
  } catch (error) {
    logIgnored(error);
    return "The error can't be read.";
  }
}
