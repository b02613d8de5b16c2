import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { toolListHints } from '../../hub/hints.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { waitForValue } from '../../util/waiting.js';
import type { ActualCall, EvalFailure } from './check-calls.js';

/** How long it may take to match one eval run's calls, or to generate one call's arguments. */
export const MAX_MATCHING_MS = 5000;

/** The page in which one eval case runs, and the calls that have been made in it. */
export interface EvalContext {
  hub: Hub;
  page: Page;
  /** How long a tool may take to appear. */
  waitMs: number;
  signal: AbortSignal;
  calls: ActualCall[];
  /** The text of the model's final message. */
  answer?: string;
}

/**
 * Finds the tool that an evals file names: by the page's own name for it, the top frame first, or else by its listed
 * name.
 */
export function findToolByName({ hub, page }: EvalContext, name: string): RegisteredTool | undefined {
  const tools = hub.registry.tools(page);
  return tools.find(({ tool }) => tool.name === name) ?? tools.find(({ listedName }) => listedName === name);
}

/** Waits up to `waitMs` for the page of an eval run to offer the named tool, or any tool if no name is given. */
export function waitForTool(context: EvalContext, name?: string): Promise<RegisteredTool | undefined> {
  const { hub, page, waitMs } = context;
  const find = (): RegisteredTool | undefined =>
    name === undefined ? hub.tools(page)[0] : findToolByName(context, name);
  return waitForValue(hub.registry.onChange, find, waitMs);
}

/** The failure of an eval run whose page never offered the named tool, or any tool. */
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

/**
 * Runs synchronous matching under `MAX_MATCHING_MS`. A regular expression from the file or from a page's schema can
 * backtrack for ever, and would block even Ctrl-C.
 */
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
