/// <reference types="webmcp-types" preserve="true" />
// `pagewire/react`
import { useEffect, useInsertionEffect, useReducer, useRef } from 'react';
import { warnInConsole } from '../../injected/window-messages.js';
import { errorMessage } from '../../util/error-message.js';
import { runQueuedCall } from '../registering/call-queue.js';
import { defineTool, type TypedTool } from '../registering/define-tool.js';
import type { ToolDefinition } from '../registering/register.js';
import { registerTool } from '../registering/register-tool.js';

export interface UseToolOptions {
  /** False withdraws the tool while the component stays. */
  enabled?: boolean;
  exposedTo?: string[];
}

/**
 * Offers a tool while the component is mounted. Calls take turns, and each runs the handler of a render that has the
 * changes of those before it. The tool is registered again only when what agents see of it changes.
 */
export function useTool<Input>(tool: TypedTool<Input>, options?: UseToolOptions): void;
export function useTool(tool: ToolDefinition, options?: UseToolOptions): void;
export function useTool(given: TypedTool<unknown> | ToolDefinition, options: UseToolOptions = {}): void {
  const { enabled = true, exposedTo } = options;
  const isTyped = '~standard' in Object(given.inputSchema);
  const tool = isTyped ? defineTool(given as TypedTool<unknown>) : (given as ToolDefinition);
  /** Empty while the tool is withdrawn. */
  const latest = useRef<ToolDefinition>(undefined);
  const onCommit = useRef<() => void>(undefined);
  const [, rerender] = useReducer((renders: number) => renders + 1, 0);
  useInsertionEffect(() => {
    latest.current = enabled ? tool : undefined;
    // This runs at the next commit, be that a render or the component's end.
    return () => {
      latest.current = undefined;
      onCommit.current?.();
    };
  });

  /** React commits this update together with those that are pending. */
  function render(): Promise<void> {
    return new Promise((resolve) => {
      if (!latest.current) return resolve();
      onCommit.current = resolve;
      rerender();
    });
  }

  const listing = JSON.stringify({ fields: tool, exposedTo });
  useEffect(() => {
    if (!enabled) return;
    const { fields, exposedTo } = JSON.parse(listing);
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const execute: ToolDefinition['execute'] = (input, context) =>
      runQueuedCall({
        // Another library's registry may pass no signal.
        signal: context?.signal ?? new AbortController().signal,
        isReadOnly: fields.annotations?.readOnlyHint,
        render,
        run() {
          const { current } = latest;
          if (!current || current.name !== fields.name)
            throw new Error(`"${fields.name}" was withdrawn before this call's turn, and did not run.`);
          return current.execute(input, context);
        },
      });
    registerTool({ ...fields, execute }, { signal, exposedTo }).catch((error) => {
      if (!signal.aborted) warnInConsole(`"${fields.name}" is not registered. ${errorMessage(error)}`);
    });
    return () => lifetime.abort();
  }, [listing, enabled]);
}
