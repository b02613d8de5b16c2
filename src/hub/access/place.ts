// Makes a call of page access a call like any other, for the hub's one call path.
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
import { allowsScheme, allowsSite, needsConsent, ruleAgainstAccess, ruledOut } from '../policy.js';
import { type Job, lacksAccess, type Memory, type Preferences } from './job.js';
import { withinSchemes } from './schemes.js';
import { shownSteps } from './shown.js';
import { ACCESS_TOOLS, type AccessTool, accessTool } from './tools.js';

const memories = new WeakMap<News, Memory>();
/** The latest that any client was given, by which a person is told what a reference stands for. */
const readings = new WeakMap<Page, string>();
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
  const { page, input } = readCall(hub, tool, given, news);
  const top = hub.directory.topFrame(page);
  const publicSteps = new Set<number>();
  const { title, description, inputSchema, needs, run: answer } = tool;
  const annotations = {
    readOnlyHint: needs === 'read',
    consequentialHint: needs === 'act',
    untrustedContentHint: true,
  };
  const isCurrent = (): boolean => hub.directory.has(page) && hub.directory.topFrame(page) === top;

  function admit(): void {
    if (!page.access) throw lacksAccess(page);
    tool?.check?.(input as never, hub);
    news.use(page);
  }

  async function run(leave: Leave, _: string, __: JsonObject, signal: AbortSignal): Promise<Outcome> {
    // Other calls may have had their turn since this one was admitted.
    if (needsConsent(hub.policy.confirm, placed.tool) && !isCurrent()) throw voidYes(placed);
    hub.page(page.id);
    if (!page.access) throw lacksAccess(page);
    const { allowSites, uploadFolders = [], submitForms: submits } = hub.policy;
    const allows = allowSites?.length ? (url: string) => allowsSite(hub.policy, url) : undefined;
    const reach = {
      signal,
      leave: { submits, confirm: leave.confirm?.bind(leave) },
      acts: needs === 'act',
      allows,
      allowsScheme: (scheme: string) => allowsScheme(hub.policy, scheme),
      uploadFolders,
      timeLeftMs: () => leave.timeLeftMs?.() ?? Infinity,
    };
    const memory = memoryOf(news, page);
    const job: Omit<Job, 'access'> = { ...preferences, hub, page, memory, signal, shown: news.shown, publicSteps };
    return page
      .access(reach, (access) => answer({ ...job, access: withinSchemes(access, hub.policy, page) }, input as never))
      .finally(() => memory.reading && readings.set(page, memory.reading.text));
  }

  const callWith: typeof run = (leave, ...call) => inTurn(page, call[2], () => run(leave, ...call));
  const shown =
    'steps' in inputSchema.properties ? shownSteps(input as never, readings.get(page) ?? '', publicSteps) : () => input;
  const placed: PlacedTool = {
    ref: '',
    listedName: name,
    tool: { name, title, description, inputSchema, annotations },
    page,
    frame: top ?? { origin: URL.canParse(page.url) ? new URL(page.url).origin : '', url: page.url },
    source: { tools: () => [], onChange: () => () => {}, call: (...call) => callWith({}, ...call), callWith },
    access: { name, needs, admit, isCurrent, shown },
  };
  return { placed, input };
}

/** A call of a tool that is withheld is told so, whatever else is wrong with it. */
function readCall(hub: Hub, tool: AccessTool, given: JsonObject, news: News): { page: Page; input: JsonObject } {
  try {
    assertBoundedInput(given);
    const input = withTextValues(asMeant(tool.inputSchema, given, { quotedScalars: true }));
    validateInput(tool.inputSchema, input);
    return { page: input.page === undefined ? defaultPage(hub, news) : hub.page(input.page as number), input };
  } catch (cause) {
    const rule = ruleAgainstAccess(hub.policy, tool);
    throw rule ? ruledOut(rule) : cause;
  }
}

function defaultPage(hub: Hub, news: News): Page {
  const open = new Set(hub.pages());
  const page = news.takeDefaultPage() ?? hub.directory.byActivity().findLast((each) => open.has(each));
  if (page && open.has(page)) return page;
  // Another tab is never used in the place of one that has gone, until the client has heard of that.
  const cause = page
    ? `Page ${page.id}, which you last used, is gone. Name another as page, or open one`
    : 'No page is open. Open one';
  throw new PagewireError('unknown_page', `${cause} with webmcp_open_page.`);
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
