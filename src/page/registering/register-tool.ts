import { install } from '../polyfill/install.js';
import { type RegisterOptions, registerOwnTool, type ToolDefinition } from './register.js';

/**
 * `document.modelContext.registerTool` for any browser: it installs the polyfill if needed. It also keeps for pagewire
 * what the native registry drops: every hint, the output schema, and the message of what the handler throws.
 */
export async function registerTool(tool: ToolDefinition, options?: RegisterOptions): Promise<void> {
  if (!install()) throw new DOMException(`${origin} is not a secure origin.`, 'SecurityError');
  return registerOwnTool(tool, options);
}
