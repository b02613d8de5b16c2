/// <reference types="webmcp-types" preserve="true" />
// Entry of `pagewire/react`.
import { useEffect, useInsertionEffect, useReducer, useRef } from 'react';
import { warnInConsole } from '../../injected/window-messages.js';
import { errorMessage } from '../../util/error-message.js';
import { runQueuedCall } from '../registering/call-queue.js';
import { defineTool, type TypedTool } from '../registering/define-tool.js';
import type { ToolDefinition } from '../registering/register.js';
import { registerTool } from '../registering/register-tool.js';

/** The options of the React hook `useTool`. */
export interface UseToolOptions {
  /** False withdraws the tool while the component stays mounted. */
  enabled?: boolean;
  exposedTo?: string[];
}

/**
 * A React hook that registers a tool while the component is mounted. Calls run one at a time, and each uses the handler
 * from a render that includes the earlier calls' state changes. The tool is registered again only when its listed
 * fields change.
 */
export function useTool<Input>(tool: TypedTool<Input>, options?: UseToolOptions): void;
export function useTool(tool: ToolDefinition, options?: UseToolOptions): void;
export function useTool(given: TypedTool<unknown> | ToolDefinition, options: UseToolOptions = {}): void {
  const { enabled = true, exposedTo } = options;
  const isTyped = '~standard' in Object(given.inputSchema);
  const tool = isTyped ? defineTool(given as TypedTool<unknown>) : (given as ToolDefinition);
  /** The latest render's definition. Undefined while the tool is withdrawn. */
  const latest = useRef<ToolDefinition>(undefined);
  const onCommit = useRef<() => void>(undefined);
  const [, rerender] = useReducer((renders: number) => renders + 1, 0);
  useInsertionEffect(() => {
    latest.current = enabled ? tool : undefined;
    // This clean-up runs at the next commit, whether that is a render or the unmount.
    return () => {
      latest.current = undefined;
      onCommit.current?.();
    };
  });

  /** Forces a render and resolves at its commit. React batches it with any pending updates. */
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
