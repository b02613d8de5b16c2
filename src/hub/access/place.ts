// Makes a call of page access a call like any other, for the hub's one call path.
import { referenceIn, type Step } from '../../core/access.js';
import { PagewireError, unknownTool } from '../../core/errors.js';
import { unlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import { isObject, type JsonObject, type Leave, type Outcome } from '../../core/tool.js';
import { unlessAborted } from '../../core/waiting.js';
import { asMeant } from '../../schema/as-meant.js';
import { assertBoundedInput, validateInput } from '../../schema/validate.js';
import type { PageCall } from '../built-ins.js';
import { voidYes } from '../consents.js';
import type { PlacedTool } from '../directory.js';
import type { Hub } from '../hub.js';
import type { News } from '../news.js';
import { allowsSite, assertSchemeAllowed, needsConsent, ruleAgainstAccess, ruledOut } from '../policy.js';
import { type Job, lacksAccess, type Memory, type Preferences } from './job.js';
import { ACCESS_TOOLS, type AccessTool, accessTool } from './tools.js';

const HIDDEN = '(not logged)';

const memories = new WeakMap<News, Memory>();
/** A tab has one mouse and one focus, so its calls take turns. */
const queues = new WeakMap<Page, Promise<unknown>>();

/** Those that the policy lets agents have. */
export function offeredAccess({ policy }: Hub): AccessTool[] {
  return ACCESS_TOOLS.filter((tool) => !ruleAgainstAccess(policy, tool));
}

/** `news` stands for the client, whose own default page and earlier readings count. */
export function placeAccess(
  hub: Hub,
  name: string,
  given: JsonObject,
  news: News,
  preferences?: Preferences,
): PageCall {
  const tool = accessTool(name);
  if (!tool) throw unknownTool(name);
  assertBoundedInput(given);
  const input = withTextValues(asMeant(tool.inputSchema, given, { quotedScalars: true }));
  const rule = ruleAgainstAccess(hub.policy, tool);
  if (rule && !hub.pages().length) throw ruledOut(rule);
  validateInput(tool.inputSchema, input);
  const page = input.page === undefined ? defaultPage(hub, news) : hub.page(input.page as number);
  if (!rule) tool.check?.(input as never, hub);
  news.use(page);

  const top = hub.directory.topFrame(page);
  const publicSteps = new Set<number>();
  const { title, description, inputSchema, needs, run: answer } = tool;
  const annotations = {
    readOnlyHint: needs === 'read',
    consequentialHint: needs === 'act',
    untrustedContentHint: true,
  };
  const isCurrent = (): boolean => hub.directory.has(page) && hub.directory.topFrame(page) === top;

  async function run(leave: Leave, _: string, __: JsonObject, signal: AbortSignal): Promise<Outcome> {
    if (!page.access) throw lacksAccess(page);
    if (needsConsent(hub.policy.confirm, placed.tool) && !isCurrent()) throw voidYes();
    assertOrdinary(hub, page);
    const { allowSites, uploadFolders = [], submitForms: submits } = hub.policy;
    const allows = allowSites?.length ? (url: string) => allowsSite(hub.policy, url) : undefined;
    const reach = {
      signal,
      leave: { submits, confirm: leave.confirm?.bind(leave) },
      acts: needs === 'act',
      allows,
      uploadFolders,
    };
    const job: Omit<Job, 'access'> = { ...preferences, hub, page, memory: memoryOf(news, page), signal, publicSteps };
    return page.access(reach, (access) => answer({ ...job, access }, input as never));
  }

  const callWith: typeof run = (leave, ...call) => inTurn(page, call[2], () => run(leave, ...call));
  const placed: PlacedTool = {
    ref: '',
    listedName: name,
    tool: { name, title, description, inputSchema, annotations },
    page,
    frame: top ?? { origin: URL.canParse(page.url) ? new URL(page.url).origin : '', url: page.url },
    source: { tools: () => [], onChange: () => () => {}, call: (...call) => callWith({}, ...call), callWith },
    access: { name, needs, isCurrent, shown: shownInput(input, memories.get(news), publicSteps) },
  };
  return { placed, input };
}

function defaultPage(hub: Hub, news: News): Page {
  const last = news.takeDefaultPage();
  // Another tab is never used in the place of one that has gone, until the client has heard of that.
  if (last) return hub.page(last.id);
  const open = new Set(hub.pages());
  const page = hub.directory.byActivity().findLast((each) => open.has(each));
  if (page) return page;
  throw new PagewireError('unknown_page', 'No page is open. Open one with webmcp_open_page.');
}

/** The browser's own pages hold its settings and passwords. A file is in a tab of pagewire's only at the user's wish. */
function assertOrdinary({ policy }: Hub, { url, owned }: Page): void {
  if (!/^(about:blank|blob:)/.test(url) && !(owned && url.startsWith('file:')) && URL.canParse(url))
    assertSchemeAllowed(policy, new URL(url));
}

function memoryOf(news: News, page: Page): Memory {
  const memory = memories.get(news)?.page === page ? (memories.get(news) as Memory) : { page };
  memories.set(news, memory);
  return memory;
}

function inTurn(page: Page, signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
  const earlier = queues.get(page);
  const turn = unlessAborted(signal, () => earlier).then(() =>
    signal.aborted ? { status: 'canceled' as const } : work(),
  );
  queues.set(
    page,
    Promise.allSettled([earlier, turn]).then(() => {}),
  );
  return unlessCanceled(signal, () => turn);
}

/** Models give a quantity as a number, and several options or files as a list. */
function withTextValues(input: JsonObject): JsonObject {
  if (!Array.isArray(input.steps)) return input;
  const textOf = (value: unknown): unknown => {
    if (Array.isArray(value) && value.every((each) => typeof each === 'string')) return value.join('\n');
    return typeof value === 'number' || typeof value === 'boolean' ? `${value}` : value;
  };
  return {
    ...input,
    steps: input.steps.map((step) =>
      isObject(step) && 'value' in step ? { ...step, value: textOf(step.value) } : step,
    ),
  };
}

/** A reference means nothing to a person, and a log keeps no text that may be a password. */
function shownInput(
  input: JsonObject,
  memory: Memory | undefined,
  publicSteps: Set<number>,
): (to: 'person' | 'log') => JsonObject {
  const reading = memory?.reading?.text ?? '';
  const elementOf = (target = ''): string | undefined => {
    const reference = referenceIn(target);
    return reference === undefined
      ? undefined
      : new RegExp(`(?<!\\\\)\\[e${reference} ([\\w-]+(?: "(?:[^"\\\\]|\\\\.)*")?)`).exec(reading)?.[1];
  };
  return (to) => {
    const steps = (input.steps as Step[] | undefined)?.map((step, index) => ({
      ...step,
      element: elementOf(step.target),
      ...(to === 'log' && step.do === 'fill' && !publicSteps.has(index) && { value: HIDDEN }),
    }));
    return steps ? { ...input, steps } : input;
  };
}
