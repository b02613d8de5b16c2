// The one wrapper of `registerTool`. It passes everything on, and keeps what the browser tells nobody afterwards:
// the handler, the hints that it drops, and why it refused a tool.

import { MOST_FAULTS } from '../../core/faults.js';
import { MAX_NAME_LENGTH } from '../../core/limits.js';
import { createListeners } from '../../core/listeners.js';
import { completed, failed } from '../../core/outcome.js';
import { type Annotations, type Fault, HINTS, type Outcome } from '../../core/tool.js';
import { attempt, findRegistries, type Handler, type Loose, nativeRegistry } from './dialects.js';
import { callAsRegistry } from './handlers.js';
import { keepKnown, knownTools } from './known-tools.js';
import { refusalOf } from './refusals.js';

export interface HandlerCall {
  name: string;
  input: unknown;
  outcome: Promise<Outcome>;
}

const FAULTS_OF_THE_TOOL = ['TypeError', 'InvalidStateError', 'SecurityError'];

const wrapped = new WeakSet<object>();
const refusals = new Map<string, Fault>();
const changes = createListeners();
const handlerCalls = createListeners<HandlerCall>();
/** The names of the tools whose handlers tell of their calls. Absent until someone wants to hear. */
let watched: Set<string> | undefined;
let ownRegistry: unknown;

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

/** Covers the tools that are registered with the browser from now on. */
export function interceptRegistrations(): void {
  // The prototype, because reading a registry while a frame first loads crashes Chromium.
  wrap((window as Loose).ModelContext?.prototype);
}

/** A registry tells only the caller how a call ends. So tools that are registered from now on tell it themselves. */
export function watchHandlers(): void {
  watched ??= new Set();
  if (nativeRegistry()) interceptRegistrations();
  else wrap([...findRegistries().keys()][0]);
}

function wrap(owner: Loose): void {
  if (typeof owner?.registerTool !== 'function' || wrapped.has(owner)) return;
  wrapped.add(owner);
  const value = new Proxy(owner.registerTool, {
    // A proxy would print without the function's name.
    get: (register, key) => (key === 'toString' ? () => String(register) : register[key]),
    apply(register, registry, parts: Loose[]) {
      if (watched && typeof parts[0]?.execute === 'function') parts[0] = withWatchedHandler(parts[0]);
      const registration = register.apply(registry, parts);
      if (registry !== ownRegistry) ownRegistry = nativeRegistry();
      return registry && registry === ownRegistry ? follow(registry, parts, registration) : registration;
    },
  });
  Reflect.defineProperty(owner, 'registerTool', { value, configurable: true, writable: true });
}

/** Gives the promise that the page is to see, which still rejects unhandled where the page does not catch. */
function follow(registry: Loose, [given, options]: Loose[], registration: Promise<void>): Promise<void> {
  // Read now, as the browser has: the page may use the same object for its next tool.
  const tool = attempt(() => {
    const { name, description, execute, outputSchema, annotations } = given;
    return { name: `${name}`, description, execute, outputSchema, annotations: annotations && hintsIn(annotations) };
  });
  if (!tool) return registration;
  const { name, description, execute } = tool;
  const signal: AbortSignal | undefined = attempt(() => options.signal);
  refusals.delete(name);
  changes.emit();

  function keep(): void {
    const handler: Handler = async (input, stop) => await execute(input, { signal: stop });
    // An interceptor of another bundle, further in, has the handler that the browser has.
    keepKnown(tool, signal, { call: knownTools().get(name)?.call ?? callAsRegistry(registry, name, handler) });
    signal?.addEventListener('abort', () => changes.emit());
  }

  function noteRefusal(reason: Error): never {
    if (FAULTS_OF_THE_TOOL.includes(reason?.name) && refusals.size < MOST_FAULTS)
      refusals.set(name, refusalOf(name.slice(0, MAX_NAME_LENGTH), description, reason));
    throw reason;
  }

  return registration.then(() => void attempt(keep), noteRefusal);
}

function hintsIn(annotations: Loose): Annotations {
  const keys = [...HINTS, 'title'].filter((key) => annotations[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, key === 'title' ? annotations[key] : Boolean(annotations[key])]));
}

function withWatchedHandler(tool: Loose): Loose {
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  watched?.add(name);
  function execute(input: unknown, ...rest: unknown[]): Promise<unknown> {
    const answer = new Promise((resolve) => resolve(tool.execute(input, ...rest)));
    handlerCalls.emit({ name, input, outcome: answer.then(completed).catch(failed) });
    return answer;
  }
  // A class's instance has these as getters, which a spread leaves behind.
  return { ...tool, name, title, description, inputSchema, outputSchema, annotations, execute };
}
