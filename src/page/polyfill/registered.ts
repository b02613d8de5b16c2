import type { JsonObject } from '../../core/tool.js';
import type { ToolCaller } from '../../injected/registry/known-tools.js';

/** A tool as pagewire's own registry holds it. */
export interface Registered {
  entry: JsonObject;
  exposedTo: string[];
  call: ToolCaller;
  isForm?: boolean;
}

/** A document with this registry, as this one or another sees it. */
export interface Home {
  window: Window;
  origin: string;
  /** Whether it has been removed or has navigated away. */
  isGone(): boolean;
}

/** A tool that this document may call. */
export interface Reachable extends Omit<Registered, 'exposedTo'> {
  home: Home;
}

// Read now, because a window loses the classes that nobody has used once its frame is removed.
const { DOMException } = globalThis;

export function copy<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

export function refuse(name: string, message: string): never {
  throw new DOMException(message, name);
}

export function assertActive(): void {
  if (!top) refuse('InvalidStateError', 'The document has no window any more.');
}
