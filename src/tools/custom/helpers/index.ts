import type { Helper } from './arguments.js';
import { cdp } from './cdp.js';
import { FILE_HELPERS } from './files.js';
import { httpGet } from './http-get.js';
import { INPUT_HELPERS } from './input.js';
import { QUERY_HELPERS } from './queries.js';
import { TAB_HELPERS } from './tabs.js';

/** Every helper of a `cdp` custom tool, by name. sandbox/quickjs/helpers.ts makes them globals of the tool's code. */
export const HELPERS: ReadonlyMap<string, Helper> = new Map(
  Object.entries({ ...FILE_HELPERS, ...INPUT_HELPERS, ...QUERY_HELPERS, ...TAB_HELPERS, cdp, httpGet }),
);
