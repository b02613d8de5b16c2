import type { JsonObject } from '../../core/tool.js';
import type { ToolCaller } from '../reading/known-tools.js';

/** A tool as `getTools()` lists it. */
export interface Entry extends JsonObject {
  name: string;
  origin: string;
  window: Window;
}

/** A tool as pagewire's own registry holds it. */
export interface Registered {
  entry: JsonObject;
  exposedTo: string[];
  call: ToolCaller;
}
