// Entry of the bundle that formats the values that a page has logged. It runs in the world that those values belong to.

import { inspect } from 'loupe';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { logIgnored } from '../../util/ignore.js';

/** Formats logged values as text, like Node's `inspect`. An entry is undefined if formatting that value threw. */
export function describe(values: unknown[]): (string | undefined)[] {
  return values.map((value) => {
    try {
      return inspect(value, { truncate: MAX_CONSOLE_TEXT, depth: 5, customInspect: false }).slice(0, MAX_CONSOLE_TEXT);
    } catch (error) {
      // A getter threw. The caller falls back to the browser's own description of the value.
      logIgnored(error);
      return undefined;
    }
  });
}
