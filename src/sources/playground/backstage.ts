import { PagewireError } from '../../core/errors.js';
import type { ToolSource } from '../../core/tool-source.js';
import { BACKSTAGE, type Backstage, type BackstageInput } from '../../protocol/playground/backstage.js';

export type AskTab = <Method extends keyof Backstage>(
  method: Method,
  input?: BackstageInput<Method>,
) => Promise<ReturnType<Backstage[Method]>>;

/** A site's scripts can reach the tab, so what it answers is no more to be trusted than a page's word. */
export function backstageOf(tab: ToolSource, signal: AbortSignal): AskTab {
  return async (method, input) => {
    const {
      status,
      output,
      errorText = '',
    } = await tab.call(BACKSTAGE, { method, input }, signal).catch((cause) => {
      if (cause?.code !== 'unknown_tool') throw cause;
      throw new PagewireError('unavailable', "The playground's tab is of another version, or has gone. Reload it.");
    });
    signal.throwIfAborted();
    if (status !== 'completed') throw new PagewireError('invalid_input', errorText);
    return output as never;
  };
}
