// What a page gave to a wrapper, before the wrapper could drop any of it.

import { ANNOTATION_HINTS, type Annotations, type Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import type { Untyped } from './dialects.js';
import { createFunctionProxy } from './function-proxy.js';
import { createDocumentTable } from './tool-metadata.js';

interface PendingCall {
  input: JsonObject;
  signal: AbortSignal;
}

/** One for each name. A wrapper need not say whether it refused a second tool of a name or replaced the first. */
export interface ToolDeclaration {
  description?: unknown;
  annotations?: Annotations;
  outputSchema?: JsonObject;
  /** How many registrations of the name have not been withdrawn by their signals. */
  count: number;
  /** pagewire's calls that are under way, oldest first. */
  calls: Set<PendingCall>;
}

const CAUTION_HINTS = ['consequentialHint', 'destructiveHint', 'untrustedContentHint'] as const;

const declarations = createDocumentTable<ToolDeclaration>('pagewire.declarations');
/** The name under which each handler that `wrapHandlerWithSignal` made gets its signal. */
const signaled = new WeakMap<object, string>();

export const findToolDeclaration = declarations.find;

export function normalizeAnnotations(annotations: Untyped): Annotations {
  const keys = [...ANNOTATION_HINTS, 'title'].filter((key) => annotations[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, key === 'title' ? annotations[key] : Boolean(annotations[key])]));
}

/** The hints that ask for care. Where accounts of a tool differ, these count whichever account has them. */
export function cautionHintsIn(annotations: Annotations | undefined): Annotations {
  return Object.fromEntries(CAUTION_HINTS.filter((hint) => annotations?.[hint]).map((hint) => [hint, true]));
}

/** Notes a tool until the signal withdraws it, and gives the tool to pass on. */
export function recordDeclaration(tool: Untyped, signal?: AbortSignal): Untyped {
  const { name, description, outputSchema, execute } = tool;
  if (typeof name !== 'string' || signal?.aborted) return tool;
  const table = declarations.open();
  const declaration = table.get(name) ?? { count: 0, calls: new Set() };
  const annotations = { ...normalizeAnnotations(tool.annotations ?? {}), ...cautionHintsIn(declaration.annotations) };
  if (declaration.count++ && !declaration.annotations?.readOnlyHint) delete annotations.readOnlyHint;
  table.set(name, Object.assign(declaration, { description, annotations, outputSchema }));
  signal?.addEventListener('abort', () => --declaration.count || table.delete(name));
  if (typeof execute !== 'function' || signaled.get(execute) === name) return tool;
  const handler = wrapHandlerWithSignal(name, execute);
  // In place if possible, because a site's registry may know a tool by its identity.
  return Reflect.set(tool, 'execute', handler) ? tool : copyToolWithHandler(tool, handler);
}

export function copyToolWithHandler(tool: Untyped, execute: unknown): Untyped {
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  // A class's instance has these as getters, which a spread leaves behind.
  return { ...tool, name, title, description, inputSchema, outputSchema, annotations, execute };
}

/** While `start` takes a call through the wrapper, its signal waits for it at the handler. */
export async function callWithSignalForwarding(
  { calls }: ToolDeclaration,
  call: PendingCall,
  start: () => Promise<Outcome>,
): Promise<Outcome> {
  calls.add(call);
  try {
    return await start();
  } finally {
    calls.delete(call);
  }
}

function wrapHandlerWithSignal(name: string, execute: Untyped): Untyped {
  const arrived = new WeakSet<PendingCall>();

  /** A wrapper may pass on the input itself, a copy, or what its validation made of it. */
  function callWith(input: unknown): PendingCall | undefined {
    const calls = [...(findToolDeclaration(name)?.calls ?? [])].filter((call) => !arrived.has(call));
    const call =
      calls.find((each) => each.input === input || calls.length === 1) ??
      attempt(() => calls.find((each) => JSON.stringify(each.input) === JSON.stringify(input))) ??
      calls[0];
    if (call) arrived.add(call);
    return call;
  }

  const handler = createFunctionProxy(execute, (original, self, [input, given = {}, ...rest]) => {
    const signals = [callWith(input)?.signal, given?.signal].filter((each) => each instanceof AbortSignal);
    // Anything but plain options is the wrapper's own business, and would not survive being copied.
    const options = given?.constructor === Object ? { ...given, signal: AbortSignal.any(signals) } : given;
    return original.call(self, input, options, ...rest);
  });
  signaled.set(handler, name);
  return handler;
}
