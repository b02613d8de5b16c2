/// <reference types="webmcp-types" preserve="true" />
// `pagewire/page`. Importing it does nothing, so it is safe on a server and in a worker.

export type { Annotations, JsonObject, Outcome, Tool } from '../../core/tool.js';
export type { ToolSource } from '../../core/tool-source.js';
export { callTool, listTools, onToolsChange, settledTools } from '../../injected/registry/readers.js';
export { connectTools, serveTools } from '../../protocol/ports.js';
export { followFrame, offerTools } from '../frames/links.js';
export { install } from '../polyfill/install.js';
export { defineTool } from '../registering/define-tool.js';
export type { ToolDefinition } from '../registering/register.js';
export { registerTool } from '../registering/register-tool.js';
export { connectRelay, type RelayCall } from '../serving/connect-relay.js';
export type { RelayState } from '../serving/relay-client.js';
