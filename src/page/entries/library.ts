/// <reference types="webmcp-types" preserve="true" />
// Entry of `pagewire/page`. Importing it has no side effects, so it is safe on a server and in a worker.

export type { Annotations, Outcome, Tool } from '../../core/tool.js';
export type { ToolSource } from '../../core/tool-source.js';
export { callTool, listTools, onToolsChange, settledTools } from '../../injected/registry/client-api.js';
export { connectTools, serveTools } from '../../protocol/message-port.js';
export type { JsonObject } from '../../util/json.js';
export { followFrame, offerTools } from '../frames/share-tools.js';
export { install } from '../polyfill/install.js';
export { defineTool } from '../registering/define-tool.js';
export type { ToolDefinition } from '../registering/register.js';
export { registerTool } from '../registering/register-tool.js';
export { connectRelay, type RelayCall } from '../relay/connect-relay.js';
export type { RelayState } from '../relay/relay-client.js';
