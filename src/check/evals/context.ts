import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { toolListHints } from '../../hub/hints.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { waitForValue } from '../../util/waiting.js';
import type { ActualCall, EvalFailure } from './check-calls.js';

/** How long one run's calls may take to be matched, or one call's arguments to be made up. */
export const MAX_MATCHING_MS = 5000;

/** The page of one run, and what has happened in it. */
export interface EvalContext {
  hub: Hub;
  page: Page;
  /** How long a tool may take to appear. */
  waitMs: number;
  signal: AbortSignal;
  calls: ActualCall[];
  /** The model's last words. */
  answer?: string;
}

/** By the page's own name, the top frame first. A frame's tool of the same name goes by the one that is listed. */
export function findToolByName({ hub, page }: EvalContext, name: string): RegisteredTool | undefined {
  const tools = hub.registry.tools(page);
  return tools.find(({ tool }) => tool.name === name) ?? tools.find(({ listedName }) => listedName === name);
}

/** Without a name, any tool will do. */
export function waitForTool(context: EvalContext, name?: string): Promise<RegisteredTool | undefined> {
  const { hub, page, waitMs } = context;
  const find = (): RegisteredTool | undefined =>
    name === undefined ? hub.tools(page)[0] : findToolByName(context, name);
  return waitForValue(hub.registry.onChange, find, waitMs);
}

export function missingToolFailure({ hub, page, waitMs }: EvalContext, name?: string): EvalFailure {
  const names = hub.tools(page).map(({ tool }) => tool.name);
  const lack = `${page.url} has no ${name === undefined ? 'tools' : `tool "${name}"`} after ${waitMs / 1000} s (--wait).`;
  return {
    kind: 'tool',
    message: [lack, ...toolListHints(hub, page)].join(' '),
    expected: name,
    actual: names.join(', ') || 'no tools',
  };
}

/** A pattern, of the file or of a page's schema, can backtrack for ever, and then not even Ctrl-C would be heard. */
export function withMatchingTimeout<Value>({ hub }: EvalContext, work: () => Value): Value {
  try {
    return hub.interrupt ? hub.interrupt(work, MAX_MATCHING_MS) : work();
  } catch (cause) {
    if (cause instanceof PagewireError) throw cause;
    const reason = 'a pattern or a $ref loops, or an unordered group has many calls that fit one another';
    const message = `Matching could not be done in ${MAX_MATCHING_MS / 1000} s. Perhaps ${reason}. (${cause})`;
    throw new PagewireError('over_limit', message);
  }
}
