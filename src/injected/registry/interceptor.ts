// The one wrapper of `registerTool`. It passes everything on, and keeps what the browser tells nobody afterwards:
// the handler, the hints that it drops, and why it refused a tool. Of a page's own wrapper it keeps what that was given.

import { MAX_FAULTS_PER_LIST } from '../../core/faults.js';
import { completedOutcome, errorOutcome } from '../../core/outcome.js';
import type { Outcome, ToolListFault } from '../../core/tool.js';
import { MAX_NAME_LENGTH } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';
import { copyToolWithHandler, normalizeAnnotations, recordDeclaration } from './declarations.js';
import { findRegistries, nativeRegistry, type ToolHandler, type Untyped } from './dialects.js';
import { createMethodPatcher, proxyChainOf } from './function-proxy.js';
import { withRegistryEvents } from './handlers.js';
import { rejectedRegistrationFault } from './registration-faults.js';
import { findSiteWrapper, watchForSiteWrappers } from './site-wrappers.js';
import { createDocumentTable, saveToolMetadata, type ToolMetadata, toolMetadataTable } from './tool-metadata.js';
import { markToolsPending } from './wait-for-tools.js';

export interface HandlerCall {
  name: string;
  input: unknown;
  outcome: Promise<Outcome>;
}

/** A tool as it was given to the browser. */
interface Registration extends ToolMetadata {
  name: string;
  title?: string;
  description: unknown;
  /** As JSON text. */
  inputSchema?: string;
}

const TOOL_ERROR_NAMES = ['TypeError', 'InvalidStateError', 'SecurityError'];

const rejections = new Map<string, ToolListFault>();
const changes = createListeners();
const handlerCalls = createListeners<HandlerCall>();
/** The names of the tools whose handlers tell of their calls. Absent until someone wants to hear. */
let observedNames: Set<string> | undefined;
let ownRegistry: unknown;
/** Absent until registrations are intercepted. */
let isFromStart: boolean | undefined;

/** The tools that the browser has been given and has not refused, whether or not it has answered. */
export const nativeRegistrations = createDocumentTable<Registration>('pagewire.registrations');

/** Fires as a tool is registered or withdrawn, which is well before the browser announces it. */
export const onRegistration = changes.add;
export const onHandlerCall = handlerCalls.add;

export function rejectedRegistrations(): ToolListFault[] {
  return [...rejections.values()];
}

export function hasNativeRegistration(): boolean {
  return ownRegistry !== undefined;
}

export function isHandlerObserved(name: string): boolean {
  return Boolean(observedNames?.has(name));
}

/** Whether no script of the page can have registered a tool unseen. */
export function isInterceptedFromStart(): boolean {
  return Boolean(isFromStart);
}

/** Covers the tools that are registered from now on, with the browser or with a wrapper. */
export function interceptRegistrations(): void {
  if (isFromStart !== undefined) return;
  const { readyState, URL, scripts, currentScript } = document;
  isFromStart =
    (readyState === 'loading' || URL === 'about:blank') && [...scripts].every((each) => each === currentScript);
  // The prototype, because reading a registry while a frame first loads crashes Chromium.
  const prototype = (window as Untyped).ModelContext?.prototype;
  wrapRegistry(prototype, 'registerTool');
  if (prototype?.waitForToolsUntil) wrapWaitForToolsUntil(prototype, 'waitForToolsUntil');
  watchForSiteWrappers((wrapper) => {
    wrapRegisterTool(wrapper, 'registerTool');
    wrapProvideContext(wrapper, 'provideContext');
  });
}

/** A registry tells only the caller how a call ends. So tools that are registered from now on tell it themselves. */
export function observeHandlerCalls(): void {
  observedNames ??= new Set();
  if (nativeRegistry()) interceptRegistrations();
  else wrapRegistry([...findRegistries().keys()][0], 'registerTool');
}

const wrapRegistry = createMethodPatcher((register, registry, args) => {
  if (observedNames && typeof args[0]?.execute === 'function') args[0] = withObservedHandler(args[0]);
  const registration = register.apply(registry, args);
  if (registry !== ownRegistry) ownRegistry = nativeRegistry();
  if (registry && registry === ownRegistry) return trackRegistration(registry, args, registration);
  // A stand-in refuses tools too. Older drafts put a handle on the promise.
  return registration instanceof Promise
    ? Object.assign(registration.catch(createRejectionRecorder(args[0])), registration)
    : registration;
});

const wrapRegisterTool = createMethodPatcher((register, wrapper, args) => {
  if (isOutermost(register, 'registerTool'))
    attempt(() => args.splice(0, 1, recordDeclaration(args[0], args[1]?.signal)));
  return register.apply(wrapper, args);
});

const wrapProvideContext = createMethodPatcher((provide, wrapper, args) => {
  const declared = (context: Untyped): Untyped => ({
    ...context,
    tools: context.tools.map((tool: Untyped) => recordDeclaration(tool)),
  });
  if (isOutermost(provide, 'provideContext')) attempt(() => args.splice(0, 1, declared(args[0])));
  return provide.apply(wrapper, args);
});

/** A wrapper behind another gets only what that one has left of a tool. */
function isOutermost(method: unknown, key: string): boolean {
  return proxyChainOf(findSiteWrapper(window)?.[key]).includes(method);
}

const wrapWaitForToolsUntil = createMethodPatcher((wait, registry, args) => {
  // First, so that what the browser refuses holds nothing.
  const answer = wait.apply(registry, args);
  markToolsPending(args[0]);
  return answer;
});

/** Gives the promise that the page is to see, which still rejects unhandled where the page does not catch. */
function trackRegistration(registry: Untyped, [given, options]: Untyped[], registration: Promise<void>): Promise<void> {
  const tool = attempt(() => captureRegistration(registry, given));
  if (!tool) return registration;
  const { name, call } = tool;
  const signal: AbortSignal | undefined = attempt(() => options.signal);
  const table = nativeRegistrations.open();
  const withdraw = (): void => {
    if (table.get(name) === tool) table.delete(name);
    changes.emit();
  };
  if (!table.has(name)) table.set(name, tool);
  attempt(() => signal?.addEventListener('abort', withdraw));
  if (signal?.aborted) withdraw();
  changes.emit();

  // An interceptor of another bundle, further in, has the handler that the browser has.
  const keep = (): void => saveToolMetadata(tool, signal, { call: toolMetadataTable().get(name)?.call ?? call });

  return registration.then(() => void attempt(keep), createRejectionRecorder(tool, withdraw));
}

/** Gives what is to hear of this tool's refusal, and pass it on. A new attempt wipes out an earlier refusal. */
function createRejectionRecorder(tool: Untyped, onRefused?: () => void): (reason: Error) => never {
  const [name = '', description] = attempt(() => [`${tool.name}`, tool.description]) ?? [];
  rejections.delete(name);
  return (reason) => {
    onRefused?.();
    if (TOOL_ERROR_NAMES.includes(reason?.name) && rejections.size < MAX_FAULTS_PER_LIST)
      rejections.set(name, rejectedRegistrationFault(name.slice(0, MAX_NAME_LENGTH), description, reason));
    throw reason;
  };
}

/** Reads a tool now, as the browser has: the page may use the same object for its next tool. */
function captureRegistration(registry: Untyped, given: Untyped): Registration {
  const { title, description, inputSchema, outputSchema, annotations, execute } = given;
  const name = `${given.name}`;
  const handler: ToolHandler = async (input, signal) => await execute(input, { signal });
  return {
    name,
    title,
    description,
    inputSchema: attempt(() => JSON.stringify(inputSchema)),
    outputSchema,
    annotations: annotations && normalizeAnnotations(annotations),
    call: withRegistryEvents(registry, name, handler),
  };
}

function withObservedHandler(tool: Untyped): Untyped {
  const { name } = tool;
  observedNames?.add(name);
  function execute(input: unknown, ...rest: unknown[]): Promise<unknown> {
    const answer = new Promise((resolve) => resolve(tool.execute(input, ...rest)));
    handlerCalls.emit({ name, input, outcome: answer.then(completedOutcome).catch(errorOutcome) });
    return answer;
  }
  return copyToolWithHandler(tool, execute);
}
