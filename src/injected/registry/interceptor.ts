// The one wrapper of `registerTool`. It passes everything on, and keeps what the browser tells nobody afterwards:
// the handler, the hints that it drops, and why it refused a tool. Of a page's own wrapper it keeps what that was given.

import { MOST_FAULTS } from '../../core/faults.js';
import { completed, failed } from '../../core/outcome.js';
import type { Fault, Outcome } from '../../core/tool.js';
import { MAX_NAME_LENGTH } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';
import { declare, hintsIn, withHandler } from './declarations.js';
import { findRegistries, type Handler, type Loose, nativeRegistry } from './dialects.js';
import { callAsRegistry } from './handlers.js';
import { holdTools } from './holds.js';
import { createTable, type KnownTool, keepKnown, knownTools } from './known-tools.js';
import { refusalOf } from './refusals.js';
import { layersOf, replacer } from './stand-ins.js';
import { watchForWrappers, wrapperOf } from './wrappers.js';

export interface HandlerCall {
  name: string;
  input: unknown;
  outcome: Promise<Outcome>;
}

/** A tool as it was given to the browser. */
interface Registration extends KnownTool {
  name: string;
  title?: string;
  description: unknown;
  /** As JSON text. */
  inputSchema?: string;
}

const FAULTS_OF_THE_TOOL = ['TypeError', 'InvalidStateError', 'SecurityError'];

const refusals = new Map<string, Fault>();
const changes = createListeners();
const handlerCalls = createListeners<HandlerCall>();
/** The names of the tools whose handlers tell of their calls. Absent until someone wants to hear. */
let watched: Set<string> | undefined;
let ownRegistry: unknown;
/** Absent until registrations are intercepted. */
let isFromStart: boolean | undefined;

/** The tools that the browser has been given and has not refused, whether or not it has answered. */
export const registrations = createTable<Registration>('pagewire.registrations');

/** Fires as a tool is registered or withdrawn, which is well before the browser announces it. */
export const onRegistration = changes.add;
export const onHandlerCall = handlerCalls.add;

export function refusedTools(): Fault[] {
  return [...refusals.values()];
}

export function hasRegistered(): boolean {
  return ownRegistry !== undefined;
}

export function isWatched(name: string): boolean {
  return Boolean(watched?.has(name));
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
  const prototype = (window as Loose).ModelContext?.prototype;
  wrapRegistry(prototype, 'registerTool');
  if (prototype?.waitForToolsUntil) wrapWaiting(prototype, 'waitForToolsUntil');
  watchForWrappers((wrapper) => {
    wrapRegisterTool(wrapper, 'registerTool');
    wrapProvideContext(wrapper, 'provideContext');
  });
}

/** A registry tells only the caller how a call ends. So tools that are registered from now on tell it themselves. */
export function watchHandlers(): void {
  watched ??= new Set();
  if (nativeRegistry()) interceptRegistrations();
  else wrapRegistry([...findRegistries().keys()][0], 'registerTool');
}

const wrapRegistry = replacer((register, registry, parts) => {
  if (watched && typeof parts[0]?.execute === 'function') parts[0] = withWatchedHandler(parts[0]);
  const registration = register.apply(registry, parts);
  if (registry !== ownRegistry) ownRegistry = nativeRegistry();
  if (registry && registry === ownRegistry) return follow(registry, parts, registration);
  // A stand-in refuses tools too. Older drafts put a handle on the promise.
  return registration instanceof Promise
    ? Object.assign(registration.catch(refusalNoter(parts[0])), registration)
    : registration;
});

const wrapRegisterTool = replacer((register, wrapper, parts) => {
  if (isOutermost(register, 'registerTool')) attempt(() => parts.splice(0, 1, declare(parts[0], parts[1]?.signal)));
  return register.apply(wrapper, parts);
});

const wrapProvideContext = replacer((provide, wrapper, parts) => {
  const declared = (context: Loose): Loose => ({
    ...context,
    tools: context.tools.map((tool: Loose) => declare(tool)),
  });
  if (isOutermost(provide, 'provideContext')) attempt(() => parts.splice(0, 1, declared(parts[0])));
  return provide.apply(wrapper, parts);
});

/** A wrapper behind another gets only what that one has left of a tool. */
function isOutermost(method: unknown, key: string): boolean {
  return layersOf(wrapperOf(window)?.[key]).includes(method);
}

const wrapWaiting = replacer((wait, registry, parts) => {
  // First, so that what the browser refuses holds nothing.
  const answer = wait.apply(registry, parts);
  holdTools(parts[0]);
  return answer;
});

/** Gives the promise that the page is to see, which still rejects unhandled where the page does not catch. */
function follow(registry: Loose, [given, options]: Loose[], registration: Promise<void>): Promise<void> {
  const tool = attempt(() => recordOf(registry, given));
  if (!tool) return registration;
  const { name, call } = tool;
  const signal: AbortSignal | undefined = attempt(() => options.signal);
  const table = registrations.open();
  const withdraw = (): void => {
    if (table.get(name) === tool) table.delete(name);
    changes.emit();
  };
  if (!table.has(name)) table.set(name, tool);
  attempt(() => signal?.addEventListener('abort', withdraw));
  if (signal?.aborted) withdraw();
  changes.emit();

  // An interceptor of another bundle, further in, has the handler that the browser has.
  const keep = (): void => keepKnown(tool, signal, { call: knownTools().get(name)?.call ?? call });

  return registration.then(() => void attempt(keep), refusalNoter(tool, withdraw));
}

/** Gives what is to hear of this tool's refusal, and pass it on. A new attempt wipes out an earlier refusal. */
function refusalNoter(tool: Loose, onRefused?: () => void): (reason: Error) => never {
  const [name = '', description] = attempt(() => [`${tool.name}`, tool.description]) ?? [];
  refusals.delete(name);
  return (reason) => {
    onRefused?.();
    if (FAULTS_OF_THE_TOOL.includes(reason?.name) && refusals.size < MOST_FAULTS)
      refusals.set(name, refusalOf(name.slice(0, MAX_NAME_LENGTH), description, reason));
    throw reason;
  };
}

/** Reads a tool now, as the browser has: the page may use the same object for its next tool. */
function recordOf(registry: Loose, given: Loose): Registration {
  const { title, description, inputSchema, outputSchema, annotations, execute } = given;
  const name = `${given.name}`;
  const handler: Handler = async (input, signal) => await execute(input, { signal });
  return {
    name,
    title,
    description,
    inputSchema: attempt(() => JSON.stringify(inputSchema)),
    outputSchema,
    annotations: annotations && hintsIn(annotations),
    call: callAsRegistry(registry, name, handler),
  };
}

function withWatchedHandler(tool: Loose): Loose {
  const { name } = tool;
  watched?.add(name);
  function execute(input: unknown, ...rest: unknown[]): Promise<unknown> {
    const answer = new Promise((resolve) => resolve(tool.execute(input, ...rest)));
    handlerCalls.emit({ name, input, outcome: answer.then(completed).catch(failed) });
    return answer;
  }
  return withHandler(tool, execute);
}
