// Intercepts `registerTool`. Every call is forwarded, and what the browser does not expose afterwards is recorded: the
// handler, the hints that it drops, and why it rejected a tool. For a site's own wrapper, the tool that it was given is
// recorded.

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

/** One invocation of a page tool's handler, by any agent, as `onHandlerCall` reports it. */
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
/** The names of the tools whose handlers report their calls. Undefined until `observeHandlerCalls` is called. */
let observedNames: Set<string> | undefined;
let ownRegistry: unknown;
/** Undefined until registrations are intercepted. */
let isFromStart: boolean | undefined;

/** The tools that were passed to the native `registerTool` and not rejected, including those still pending. */
export const nativeRegistrations = createDocumentTable<Registration>('pagewire.registrations');

/** Adds a listener for tools being registered or withdrawn. It fires well before the browser's own `toolchange`. */
export const onRegistration = changes.add;
/** Adds a listener for calls of the handlers that `observeHandlerCalls` covers. */
export const onHandlerCall = handlerCalls.add;

/** A fault for each tool that a registry has refused to register. */
export function rejectedRegistrations(): ToolListFault[] {
  return [...rejections.values()];
}

/** Whether the page has called the native `registerTool` since interception began. */
export function hasNativeRegistration(): boolean {
  return ownRegistry !== undefined;
}

/** Whether `onHandlerCall` reports the calls of this tool. */
export function isHandlerObserved(name: string): boolean {
  return Boolean(observedNames?.has(name));
}

/** Whether interception began before any of the page's scripts ran, so that no registration was missed. */
export function isInterceptedFromStart(): boolean {
  return Boolean(isFromStart);
}

/** Starts recording the tools that the page registers from now on, with the browser or with its own wrapper. */
export function interceptRegistrations(): void {
  if (isFromStart !== undefined) return;
  const { readyState, URL, scripts, currentScript } = document;
  isFromStart =
    (readyState === 'loading' || URL === 'about:blank') && [...scripts].every((each) => each === currentScript);
  // Patch the prototype, because reading a registry during a frame's first load crashes Chromium.
  const prototype = (window as Untyped).ModelContext?.prototype;
  wrapRegistry(prototype, 'registerTool');
  if (prototype?.waitForToolsUntil) wrapWaitForToolsUntil(prototype, 'waitForToolsUntil');
  watchForSiteWrappers((wrapper) => {
    wrapRegisterTool(wrapper, 'registerTool');
    wrapProvideContext(wrapper, 'provideContext');
  });
}

/**
 * Wraps the handlers of tools registered from now on, so that `onHandlerCall` reports their calls. A registry reports
 * an outcome only to the caller.
 */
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
  // A polyfill rejects tools too. Copy the promise's members, because older drafts put a handle on it.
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

/** Whether this is the wrapper that the page calls. An inner one gets only what the outer one kept of a tool. */
function isOutermost(method: unknown, key: string): boolean {
  return proxyChainOf(findSiteWrapper(window)?.[key]).includes(method);
}

const wrapWaitForToolsUntil = createMethodPatcher((wait, registry, args) => {
  // Call the browser first, so that a call that it rejects does not mark the tools as pending.
  const answer = wait.apply(registry, args);
  markToolsPending(args[0]);
  return answer;
});

/**
 * Records a native registration. Returns the promise for the page, which still rejects unhandled if the page does not
 * catch.
 */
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

  // If another bundle's interceptor is closer to the browser, keep its `call`: it has the handler that the browser has.
  const keep = (): void => saveToolMetadata(tool, signal, { call: toolMetadataTable().get(name)?.call ?? call });

  return registration.then(() => void attempt(keep), createRejectionRecorder(tool, withdraw));
}

/**
 * Returns a rejection handler that records why the tool was refused, and rethrows. A new attempt clears the earlier
 * record.
 */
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

/** Copies a tool's fields now, as the browser does, because the page may reuse the object for its next tool. */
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
