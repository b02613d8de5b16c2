import './util/node/debug-output.js';

export type { CollectedRows } from './core/collected.js';
export { type ErrorCode, PagewireError } from './core/errors.js';
export type { Annotations, Outcome } from './core/tool.js';
export type { PagewireOptions } from './host/options.js';
export { createPagewire, type PageInfo, type PageTool, type Pagewire } from './host/pagewire.js';
export type { JsonObject } from './util/json.js';
