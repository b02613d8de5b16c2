// Records tools as the page passed them to a site wrapper (see site-wrappers.ts), before the wrapper can drop their
// hints or their calls' abort signals.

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

/**
 * A tool as the page declared it to a site wrapper. There is one for each name, because a wrapper need not reveal
 * whether it rejected a second tool with that name or replaced the first.
 */
export interface ToolDeclaration {
  description?: unknown;
  annotations?: Annotations;
  outputSchema?: JsonObject;
  /** How many registrations of the name have not been withdrawn by their signals. */
  count: number;
  /** pagewire's running calls of the tool, oldest first. */
  calls: Set<PendingCall>;
}

const CAUTION_HINTS = ['consequentialHint', 'destructiveHint', 'untrustedContentHint'] as const;

const declarations = createDocumentTable<ToolDeclaration>('pagewire.declarations');
/** The handlers that `wrapHandlerWithSignal` has made, each with its tool's name. */
const signaled = new WeakMap<object, string>();

/** Looks up, by name, how the page declared a tool to its own `registerTool` wrapper. */
export const findToolDeclaration = declarations.find;

/** Keeps the known hints of a tool's annotations as booleans, and its title. */
export function normalizeAnnotations(annotations: Untyped): Annotations {
  const keys = [...ANNOTATION_HINTS, 'title'].filter((key) => annotations[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, key === 'title' ? annotations[key] : Boolean(annotations[key])]));
}

/** The hints that mark a tool as risky. If two descriptions of a tool disagree, these apply when either has them. */
export function cautionHintsIn(annotations: Annotations | undefined): Annotations {
  return Object.fromEntries(CAUTION_HINTS.filter((hint) => annotations?.[hint]).map((hint) => [hint, true]));
}

/**
 * Records a tool's declaration until the signal aborts. Returns the tool to pass to the wrapper, with its handler
 * wrapped.
 */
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
  // Modify the object if possible, because a site's registry may identify a tool by object identity.
  return Reflect.set(tool, 'execute', handler) ? tool : copyToolWithHandler(tool, handler);
}

/** A copy of a page's tool definition with another `execute`. */
export function copyToolWithHandler(tool: Untyped, execute: unknown): Untyped {
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  // On a class instance these may be prototype getters, which a spread does not copy.
  return { ...tool, name, title, description, inputSchema, outputSchema, annotations, execute };
}

/**
 * Runs a call through a site wrapper, and makes its abort signal available to the tool's handler even if the wrapper
 * drops it.
 */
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

  /**
   * Finds the running call that an input belongs to. A wrapper may pass the same object, a copy, or a validated
   * version.
   */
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
    // Add the signal only to plain objects. Anything else is specific to the wrapper, and would not survive copying.
    const options = given?.constructor === Object ? { ...given, signal: AbortSignal.any(signals) } : given;
    return original.call(self, input, options, ...rest);
  });
  signaled.set(handler, name);
  return handler;
}
