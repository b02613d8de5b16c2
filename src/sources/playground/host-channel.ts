import { PagewireError } from '../../core/errors.js';
import type { ToolSource } from '../../core/tool-source.js';
import { HOST_CHANNEL_TOOL, type HostChannel, type HostChannelInput } from '../../protocol/playground/host-channel.js';

export type HostChannelClient = <Method extends keyof HostChannel>(
  method: Method,
  input?: HostChannelInput<Method>,
) => Promise<ReturnType<HostChannel[Method]>>;

/** A site's scripts can reach the tab, so what it answers is no more to be trusted than a page's word. */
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
