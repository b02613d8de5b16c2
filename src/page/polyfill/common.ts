import type { ToolCaller } from '../../injected/registry/tool-metadata.js';
import type { JsonObject } from '../../util/json.js';

/**
 * A tool as the polyfill registry stores it. Same-origin frames read each other's, so the member names must not change.
 */
export interface PolyfillTool {
  entry: JsonObject;
  exposedTo: string[];
  call: ToolCaller;
  isForm?: boolean;
}

/** A document that runs the polyfill and owns tools: this one, or another frame. */
export interface OwnerDocument {
  window: Window;
  origin: string;
  /** Whether the document has been removed or has navigated away. */
  isGone(): boolean;
}

/** A polyfill tool that this document may call, with the document that owns it. */
export interface CallableTool extends Omit<PolyfillTool, 'exposedTo'> {
  owner: OwnerDocument;
}

// Read at load time, because the window of a removed frame loses the classes that were never accessed.
const { DOMException } = globalThis;

export function jsonClone<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value) ?? 'null');
}

export function throwDomException(name: string, message: string): never {
  throw new DOMException(message, name);
}

/** Throws `InvalidStateError` if this document's frame has been removed. */
export function assertDocumentActive(): void {
  if (!top) throwDomException('InvalidStateError', 'The document has no window any more.');
}
