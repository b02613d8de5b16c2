// `pagewire/react`
import { useEffect, useInsertionEffect, useRef } from 'react';
import { messageOf } from '../../core/errors.js';
import { warn } from '../frames/windows.js';
import { defineTool, type TypedTool } from '../registering/define-tool.js';
import type { ToolDefinition } from '../registering/register.js';
import { registerTool } from '../registering/register-tool.js';

export interface UseToolOptions {
  /** False withdraws the tool while the component stays. */
  enabled?: boolean;
  exposedTo?: string[];
}

/**
 * Offers a tool while the component is mounted. A call runs the handler of the latest render, and the tool is
 * registered again only when what agents see of it changes.
 */
export function useTool<Input>(tool: TypedTool<Input>, options?: UseToolOptions): void;
export function useTool(tool: ToolDefinition, options?: UseToolOptions): void;
export function useTool(given: TypedTool<unknown> | ToolDefinition, options: UseToolOptions = {}): void {
  const { enabled = true, exposedTo } = options;
  const isTyped = '~standard' in Object(given.inputSchema);
  const tool = isTyped ? defineTool(given as TypedTool<unknown>) : (given as ToolDefinition);
  const latest = useRef(tool);
  useInsertionEffect(() => {
    latest.current = tool;
  });

  const listing = JSON.stringify({ fields: tool, exposedTo });
  useEffect(() => {
    if (!enabled) return;
    const { fields, exposedTo } = JSON.parse(listing);
    const life = new AbortController();
    const { signal } = life;
    const execute: ToolDefinition['execute'] = (input, context) => latest.current.execute(input, context);
    registerTool({ ...fields, execute }, { signal, exposedTo }).catch((error) => {
      if (!signal.aborted) warn(`"${fields.name}" is not registered. ${messageOf(error)}`);
    });
    return () => life.abort();
  }, [listing, enabled]);
}
