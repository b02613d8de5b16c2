// The entry of the bundle that puts what a page has logged into words. It runs in the world of those values.

import { inspect } from 'loupe';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { logIgnored } from '../../util/ignore.js';

export function describe(values: unknown[]): (string | undefined)[] {
  return values.map((value) => {
    try {
      return inspect(value, { truncate: MAX_CONSOLE_TEXT, depth: 5, customInspect: false }).slice(0, MAX_CONSOLE_TEXT);
    } catch (error) {
      // A getter threw. The browser's own word for the value will do.
      logIgnored(error);
      return undefined;
    }
  });
}
