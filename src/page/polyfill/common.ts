import type { ToolCaller } from '../../injected/registry/tool-metadata.js';
import type { JsonObject } from '../../util/json.js';

/** A tool as pagewire's own registry holds it. */
export interface PolyfillTool {
  entry: JsonObject;
  exposedTo: string[];
  call: ToolCaller;
  isForm?: boolean;
}

/** A document with this registry, as this one or another sees it. */
export interface OwnerDocument {
  window: Window;
  origin: string;
  /** Whether it has been removed or has navigated away. */
  isGone(): boolean;
}

/** A tool that this document may call. */
export interface CallableTool extends Omit<PolyfillTool, 'exposedTo'> {
  owner: OwnerDocument;
}

// Read now, because a window loses the classes that nobody has used once its frame is removed.
const { DOMException } = globalThis;

export function jsonClone<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

export function throwDomException(name: string, message: string): never {
  throw new DOMException(message, name);
}

export function assertDocumentActive(): void {
  if (!top) throwDomException('InvalidStateError', 'The document has no window any more.');
}
