// The one way to define a tool that pagewire runs itself. docs/architecture.md has an example.
import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import { PagewireError } from '../core/errors.js';
import type { Frame } from '../core/frame.js';
import type { Page } from '../core/page.js';
import type { Outcome } from '../core/tool.js';
import { callDeniedError, staleApprovalError } from '../hub/approvals.js';
import type { PageAccessNeed } from '../hub/built-in-rule.js';
import { findDefaultPage } from '../hub/clients/tab-routing.js';
import { tabDebuggingDenial } from '../hub/debugging.js';
import type { Hub, ToolDefinition, ToolRequest } from '../hub/hub.js';
import type { CallTarget, RegisteredTool } from '../hub/page-registry.js';
import { findFlagBlockingBuiltIn, needsConsent, policyDeniedError } from '../hub/policy.js';
import type { DisplayInput, NamedCall, PreparedCall } from '../hub/prepared-call.js';
import { validateBuiltInInput } from '../schema/built-in-input.js';
import { coerceInput } from '../schema/coerce.js';
import { assertBoundedInput } from '../schema/validate.js';
import type { JsonObject } from '../util/json.js';
import { originOf } from '../util/origin.js';
import { type CallContext, noPageAccessError, type TabContext, type ToolContext } from './context.js';
import { runInTab } from './page/tab-queue.js';

interface CommonSpec<Input> extends Omit<ToolDefinition, 'inputSchema' | 'prepare'> {
  /** Mends a slip that models make in the arguments, before these are validated. */
  repairInput?(input: JsonObject): JsonObject;
  /** Throws for arguments that fit the schema and still can't work, before the person is asked. It may run twice. */
  check?(input: Input, context: CallContext): unknown;
  /** For arguments that the person could not judge, or that the log must not keep, as they are. */
  displayInput?(input: Input, context: CallContext): DisplayInput;
}

/** A tool that works in one tab. It gets the argument `page`, and its calls in a tab run one at a time. */
interface TabToolSpec<Input> extends CommonSpec<Input>, Pick<PreparedCall, 'invalidInputLead'> {
  scope: 'tab';
  needs: PageAccessNeed;
  handler(input: Input, context: TabContext): Promise<Outcome>;
  /** With `needsDebug`: it may also be called in an empty tab of pagewire's own, since it checks each later document. */
  worksInEmptyTab?: boolean;
  /** Set for a saved or a custom tool. The registry lists it for one tab, so it gets no argument `page`. */
  registered?: RegisteredTool;
  /** Whether an approval still holds. A built-in tool's holds, by default, while the tab shows the same document. */
  isCurrent?(context: CallContext): boolean;
  /** Runs when the call reaches the front of its tab's queue, and throws if earlier calls have changed too much. */
  recheck?(context: CallContext): void;
}

/** A tool that works in no one tab. */
interface HubToolSpec<Input> extends CommonSpec<Input> {
  scope: 'hub';
  handler(input: Input, context: ToolContext): Promise<Outcome>;
  /** The address that a call is about, for the site rules, the person and the log. */
  siteUrl?(input: Input, hub: Hub): string;
}

/** A tool that stands for a call of another. */
interface ForwardingToolSpec<Input> extends CommonSpec<Input> {
  scope: 'hub';
  forwardTo(input: Input): NamedCall;
}

type ToolSpec<Input> = TabToolSpec<Input> | HubToolSpec<Input> | ForwardingToolSpec<Input>;

const PAGE_ARGUMENT = { type: 'integer', description: 'The tab. By default the one that you last opened or used.' };

/** The page of a call that is for no tab. */
const NO_PAGE: Page = { id: 0, kind: 'built-in', windowId: 0, url: '', title: '' };

/** Defines a tool of pagewire's own. The type of the handler's input is derived from `inputSchema`. */
export function defineTool<const Schema extends JSONSchema & { type: 'object' }, Input = FromSchema<Schema>>(
  given: { inputSchema: Schema } & ToolSpec<NoInfer<Input>>,
): ToolDefinition {
  // Every call's input is validated against the schema before the functions of the spec see it.
  const spec = given as unknown as ToolSpec<JsonObject>;
  const schema = given.inputSchema as ToolDefinition['inputSchema'];
  const takesPage = spec.scope === 'tab' && !spec.registered;
  const definition: ToolDefinition = {
    ...spec,
    inputSchema: takesPage ? { ...schema, properties: { page: PAGE_ARGUMENT, ...schema.properties } } : schema,
    prepare(request) {
      if (spec.scope === 'hub') return prepareHubCall(definition, spec, request);
      if (!spec.registered) return prepareBuiltInTabCall(definition, spec, request);
      // The call path validates this input, as it does that of a page's tool.
      return prepareTabCall(spec, spec.registered, request.input as JsonObject, request);
    },
  };
  return definition;
}

function prepareHubCall(
  definition: ToolDefinition,
  spec: HubToolSpec<JsonObject> | ForwardingToolSpec<JsonObject>,
  request: ToolRequest,
): PreparedCall {
  const { hub } = request;
  assertAvailable(hub, definition);
  const input = readInput(definition, spec, request.input);
  const context = callContext(request, NO_PAGE);
  const url = ('siteUrl' in spec && spec.siteUrl?.(input, hub)) || '';
  const isDirect = !spec.needs;
  if (isDirect) spec.check?.(input, context);
  return {
    ...builtInTarget(definition, NO_PAGE, frameAt(url)),
    input,
    namesPage: false,
    isDirect,
    forwardTo: 'forwardTo' in spec ? spec.forwardTo(input) : undefined,
    displayInput: spec.displayInput?.(input, context),
    check: () => void spec.check?.(input, context),
    isCurrent: () => true,
    run: async (progress) =>
      'handler' in spec ? spec.handler(input, { ...context, progress }) : { status: 'completed' },
  };
}

/** Finds the tab that a call of a built-in tool is for, and ties the call to the document that the tab shows. */
function prepareBuiltInTabCall(
  definition: ToolDefinition,
  spec: TabToolSpec<JsonObject>,
  request: ToolRequest,
): PreparedCall {
  const { hub, session } = request;
  const { registry } = hub;
  const { input, page } = readInputAndPage(definition, spec, request);
  const target = builtInTarget(definition, page, registry.topFrame(page) ?? frameAt(page.url));
  const document = registry.documentOf(page);
  const { isCurrent = () => registry.has(page) && registry.documentOf(page) === document } = spec;
  function assertDebuggable(): void {
    if (spec.worksInEmptyTab && page.owned && page.url === 'about:blank') return;
    const denial = definition.needsDebug && tabDebuggingDenial(hub, page);
    if (denial) throw denial;
  }
  const tied: TabToolSpec<JsonObject> = {
    ...spec,
    isCurrent,
    check(_, context) {
      assertAvailable(hub, definition);
      if (!page.withDriver) throw noPageAccessError(page);
      assertDebuggable();
      spec.check?.(input, context);
      session.selectPage(page);
    },
    recheck(context) {
      if (needsConsent(hub.policy.confirm, target.tool) && !isCurrent(context)) throw staleApprovalError(target);
      assertDebuggable();
      spec.recheck?.(context);
    },
  };
  return { ...prepareTabCall(tied, target, input, request), namesPage: input.page !== undefined };
}

function prepareTabCall(
  { needs, needsDebug, handler, check, recheck, isCurrent, displayInput, invalidInputLead }: TabToolSpec<JsonObject>,
  target: CallTarget,
  input: JsonObject,
  request: ToolRequest,
): PreparedCall {
  const context = callContext(request, target.page);
  return {
    ...target,
    input,
    namesPage: true,
    // A snapshot has the page's frames in it, or the page that an action led to, so no one origin is its source.
    contentSource: 'a web page',
    invalidInputLead,
    displayInput: displayInput?.(input, context),
    check: () => void check?.(input, context),
    isCurrent: isCurrent && (() => isCurrent(context)),
    run: (progress) =>
      runInTab(
        { ...context, progress },
        { needs, needsDebug, recheck: () => recheck?.(context), run: (tab) => handler(input, tab) },
      ),
  };
}

/** A call of a tool that the policy withholds is told that, whatever else is wrong with it. */
function readInputAndPage(
  definition: ToolDefinition,
  spec: TabToolSpec<JsonObject>,
  { hub, session, input: given, page: id }: ToolRequest,
): { input: JsonObject; page: Page } {
  try {
    assertBoundedInput(given);
    if (id !== undefined && given.page && `${given.page}` !== `${id}`)
      throw new PagewireError(
        'invalid_input',
        'The tool was not called: it names two different pages. Give page once.',
      );
    const input = readInput(definition, spec, id === undefined ? given : { ...given, page: id });
    return { input, page: input.page === undefined ? findDefaultPage(hub, session) : hub.page(input.page as number) };
  } catch (cause) {
    assertAvailable(hub, definition);
    throw cause;
  }
}

/** Mends and validates a built-in tool's arguments as a call does, for a file that is checked before any tab exists. */
export function readBuiltInInput(definition: ToolDefinition, given: unknown): JsonObject {
  return readInput(definition, definition, given);
}

function readInput(
  { inputSchema }: ToolDefinition,
  { repairInput }: CommonSpec<JsonObject>,
  given: unknown,
): JsonObject {
  assertBoundedInput(given);
  const coerced = coerceInput(inputSchema, given, { quotedScalars: true });
  const input = repairInput?.(coerced) ?? coerced;
  validateBuiltInInput(inputSchema, input);
  return input;
}

function assertAvailable(hub: Hub, definition: ToolDefinition): void {
  const flag = findFlagBlockingBuiltIn(hub.policy, definition);
  if (flag) throw policyDeniedError(flag);
  const reason = definition.whyUnavailable?.(hub);
  if (reason) throw callDeniedError(reason);
}

/** Approval goes by the page access that a tool needs. The annotations of its definition are only for clients. */
function builtInTarget(definition: ToolDefinition, page: Page, frame: Frame): CallTarget {
  const { name, title, description, inputSchema, scope, needs } = definition;
  const annotations = {
    readOnlyHint: needs === 'read',
    consequentialHint: needs === 'act',
    untrustedContentHint: scope === 'tab',
  };
  const tool = { name, title, description, inputSchema, annotations };
  return { ref: '', listedName: name, tool, page, frame, builtIn: definition };
}

function frameAt(url: string): Frame {
  return { origin: originOf(url), url };
}

function callContext({ hub, session, options = {} }: ToolRequest, page: Page): CallContext {
  return { hub, session, page, options, publicSteps: new Set() };
}
