export { type ErrorCode, PagewireError } from './core/errors.js';
export type { Annotations, JsonObject, Outcome } from './core/tool.js';
export { createPagewire, type PageInfo, type PageTool, type Pagewire, type PagewireOptions } from './host/pagewire.js';
