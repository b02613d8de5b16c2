// `pagewire/page`. Importing it does nothing, so it is safe on a server and in a worker.
export type { Annotations, JsonObject, Outcome, Tool, ToolSource } from '../core/tool.js';
export { connectTools, serveTools } from '../wire/ports.js';
export { connectRelay, type RelayCall } from './connect-relay.js';
export { defineTool } from './define-tool.js';
export { followFrame, offerTools } from './frames.js';
export { install } from './install.js';
export { callTool, listTools, onToolsChange, settledTools } from './readers.js';
export type { ToolDefinition } from './register.js';
export { registerTool } from './register-tool.js';
export type { RelayState } from './relay-client.js';
