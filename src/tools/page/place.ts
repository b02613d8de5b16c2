// Makes a call of page access a call like any other, for the hub's one call path.
import { PagewireError, unknownToolError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { Outcome } from '../../core/tool.js';
import { staleApprovalError } from '../../hub/approvals.js';
import type { ChangeTracker } from '../../hub/clients/change-tracker.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { findFlagBlockingAccess, needsConsent, policyDeniedError } from '../../hub/policy.js';
import { validateBuiltInInput } from '../../schema/built-in-input.js';
import { coerceInput } from '../../schema/coerce.js';
import { assertBoundedInput } from '../../schema/validate.js';
import type { JsonObject } from '../../util/json.js';
import type { PageCall } from '../built-ins.js';
import { withRecording } from '../saved/action-recorder.js';
import { stringifyStepValues } from '../saved/recipe/steps.js';
import { displaySteps } from './display-steps.js';
import { type Job, noPageAccessError, type Preferences } from './job.js';
import { ACCESS_TOOLS, type AccessTool, accessTool } from './tools.js';
import { latestReadingOf, sourceOfOrder } from './turn.js';

/** Those that the policy lets agents have. */
export function offeredAccess({ policy }: Hub): AccessTool[] {
  return ACCESS_TOOLS.filter((tool) => !findFlagBlockingAccess(policy, tool));
}

/** `news` stands for the client, whose own default page and earlier readings count. */
export function placeAccess(
  hub: Hub,
  name: string,
  given: JsonObject,
  news: ChangeTracker,
  preferences?: Preferences,
): PageCall {
  const tool = accessTool(name);
  if (!tool) throw unknownToolError(name);
  const { page, input } = readCall(hub, tool, given, news);
  const top = hub.registry.topFrame(page);
  const shownAtFirst = hub.registry.documentOf(page);
  const publicSteps = new Set<number>();
  const { title, description, inputSchema, needs, run: answer } = tool;
  const annotations = {
    readOnlyHint: needs === 'read',
    consequentialHint: needs === 'act',
    untrustedContentHint: true,
  };
  const isCurrent = (): boolean => hub.registry.has(page) && hub.registry.documentOf(page) === shownAtFirst;

  function admit(): void {
    if (!page.withDriver) throw noPageAccessError(page);
    tool?.check?.(input as never, hub);
    news.selectPage(page);
  }

  function admitAgain(): void {
    if (needsConsent(hub.policy.confirm, registered.tool) && !isCurrent()) throw staleApprovalError(registered);
  }

  const work = (job: Job): Promise<Outcome> => answer(withRecording(job), input as never);
  const shown =
    'steps' in inputSchema.properties ? displaySteps(input as never, latestReadingOf(page), publicSteps) : () => input;
  const registered: RegisteredTool = {
    ref: '',
    listedName: name,
    tool: { name, title, description, inputSchema, annotations },
    page,
    frame: top ?? { origin: URL.canParse(page.url) ? new URL(page.url).origin : '', url: page.url },
    source: sourceOfOrder({ ...preferences, hub, page, news, needs, publicSteps, admitAgain, work }),
    ownCall: { name, needs, admit, isCurrent, shown },
  };
  return { placed: registered, input };
}

/** A call of a tool that is withheld is told so, whatever else is wrong with it. */
function readCall(
  hub: Hub,
  tool: AccessTool,
  given: JsonObject,
  news: ChangeTracker,
): { page: Page; input: JsonObject } {
  try {
    assertBoundedInput(given);
    const input = stringifyStepValues(coerceInput(tool.inputSchema, given, { quotedScalars: true }));
    validateBuiltInInput(tool.inputSchema, input);
    return { page: input.page === undefined ? defaultPage(hub, news) : hub.page(input.page as number), input };
  } catch (cause) {
    const rule = findFlagBlockingAccess(hub.policy, tool);
    throw rule ? policyDeniedError(rule) : cause;
  }
}

function defaultPage(hub: Hub, news: ChangeTracker): Page {
  const open = new Set(hub.pages());
  const page = news.takeDefaultPage() ?? hub.registry.pagesByActivity().findLast((each) => open.has(each));
  if (page && open.has(page)) return page;
  // Another tab is never used in the place of one that has gone, until the client has heard of that.
  const cause = page
    ? `Page ${page.id}, which you last used, is gone. Name another as page, or open one`
    : 'No page is open. Open one';
  throw new PagewireError('unknown_page', `${cause} with webmcp_open_page.`);
}
