import { PagewireError } from '../../core/errors.js';
import type { ToolSource } from '../../core/tool-source.js';
import { HOST_CHANNEL_TOOL, type HostChannel, type HostChannelInput } from '../../protocol/playground/host-channel.js';

/** Calls a method of a playground tab's host channel. */
export type HostChannelClient = <Method extends keyof HostChannel>(
  method: Method,
  input?: HostChannelInput<Method>,
) => Promise<ReturnType<HostChannel[Method]>>;

/**
 * Makes the client for one call's requests to a tab. A site's scripts can reach the tab, so its answers are as
 * untrusted as any page's.
 */
export function createHostChannelClient(tab: ToolSource, signal: AbortSignal): HostChannelClient {
  return async (method, input) => {
    const {
      status,
      output,
      errorText = '',
    } = await tab.call(HOST_CHANNEL_TOOL, { method, input }, signal).catch((cause) => {
      if (cause?.code !== 'unknown_tool') throw cause;
      throw new PagewireError('unavailable', "The playground's tab is of another version, or has gone. Reload it.");
    });
    signal.throwIfAborted();
    if (status !== 'completed') throw new PagewireError('invalid_input', errorText);
    return output as never;
  };
}
