// The note on a page's errors for a call of one of its own tools, whose answer has no section for the console.
import type { CallError } from '../../core/call-errors.js';
import { frameAddress } from '../../core/frame.js';
import { allowsDebugging, allowsSite, assertSchemeAccessible } from '../../core/url-policy.js';
import type { Hub } from '../../hub/hub.js';
import type { CallTarget } from '../../hub/page-registry.js';
import { ignore } from '../../util/ignore.js';
import { mayReportFailures } from '../network/failed-requests.js';
import { formatConsoleEntries } from './console.js';

const LEAD = 'Uncaught errors during the call, which are untrusted content:';
const MAX_NOTE_SIZE = 2500;

/** Returns undefined, and not a promise, where the page has had no error since `beganAt`, so that the call loses no time. */
export function noteCallErrors(
  hub: Hub,
  { page, builtIn, siteTool }: CallTarget,
  beganAt: number,
): Promise<string | undefined> | undefined {
  const { policy } = hub;
  // Tools often throw to refuse their input, so the place is only of use to a site's developer.
  const errors = (builtIn || siteTool ? undefined : page.takeCallErrors?.(beganAt))?.filter(({ frame, isUncaught }) =>
    (isUncaught ? allowsSite : allowsDebugging)(policy, frameAddress(frame)),
  );
  if (!errors?.length || !mayReportFailures(hub)) return undefined;
  const describe = async (): Promise<string | undefined> => {
    assertSchemeAccessible(policy, page);
    const parts = await Promise.all([
      describeThrow(errors.findLast(({ isUncaught }) => !isUncaught)),
      describeUncaught(errors.filter(({ isUncaught }) => isUncaught)),
    ]);
    return parts.filter(Boolean).join('\n');
  };
  return describe().catch(ignore());
}

/** Nothing where no source map explains the place. */
async function describeThrow(error: CallError | undefined): Promise<string | undefined> {
  const callOf = (text: string): string => /^ {4}at .*:\d+:\d+\)?$/m.exec(text)?.[0] ?? '';
  const call = callOf((await error?.withOriginalPositions()) ?? '');
  return call === callOf(error?.text ?? '') ? undefined : `The tool threw ${call.trim()}.`;
}

async function describeUncaught(errors: CallError[]): Promise<string | undefined> {
  const texts = await Promise.all(errors.map((error) => error.withOriginalPositions()));
  const entries = texts.map((text) => ({ level: 'error' as const, time: 0, text }));
  return entries.length ? `${LEAD}\n${formatConsoleEntries(entries, MAX_NOTE_SIZE)}` : undefined;
}
