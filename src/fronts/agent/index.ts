export { PagewireError } from '../../core/errors.js';
export type { Outcome, Tool } from '../../core/tool.js';
export { Agent, type AgentEvent, type AgentOptions, type Answer } from './agent.js';
export type { Message, ToolCall } from './conversation.js';
export { ModelError, type ModelEvent, type ModelRequest, type Provider, type ProviderOptions } from './provider.js';
export { anthropic } from './providers/anthropic.js';
export { langserve } from './providers/langserve.js';
export { openai } from './providers/openai.js';
export type { AgentTools, Approval } from './run-call.js';
