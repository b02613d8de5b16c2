import type { Tool } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { warnInConsole } from '../../injected/window-messages.js';
import { errorMessage } from '../../util/error-message.js';
import { registerWithMetadata } from '../registering/register.js';

/** Keeps another source's tools registered in this document's registry. A tool that has not changed is left alone. */
export function mirrorTools(source: ToolSource, reserve: readonly string[]): void {
  /** Keyed by the tool's JSON. A skipped tool is kept too, so that its warning is logged only once. */
  const mirrored = new Map<string, AbortController>();

  function add(tool: Tool): AbortController {
    const { name, via, hintsLost } = tool;
    const lifetime = new AbortController();
    const { signal } = lifetime;

    function skip(cause = 'The name is taken.'): void {
      if (!signal.aborted) warnInConsole(`A frame's tool "${name}" is skipped. ${cause}`);
      lifetime.abort();
    }

    async function execute(input: Record<string, unknown>, options: { signal: AbortSignal }): Promise<unknown> {
      const { status, output, errorText } = await source.call(name, input, options?.signal ?? signal);
      if (status === 'error') throw new Error(errorText);
      return status === 'completed' ? output : { status };
    }

    if (reserve.some((prefix) => name.startsWith(prefix))) skip();
    else
      registerWithMetadata(
        { ...tool, description: tool.description || name, execute },
        { signal },
        { mirrored: true, via, hintsLost, giveWay: skip, call: (input, stop) => source.call(name, input, stop) },
      ).catch((error) => skip(errorMessage(error)));
    return lifetime;
  }

  source.onChange(() => {
    const offered = new Map(source.tools().map((tool) => [JSON.stringify(tool), tool]));
    for (const [key, lifetime] of mirrored) {
      if (offered.has(key)) continue;
      lifetime.abort();
      mirrored.delete(key);
    }
    for (const [key, tool] of offered) if (!mirrored.has(key)) mirrored.set(key, add(tool));
  });
}
