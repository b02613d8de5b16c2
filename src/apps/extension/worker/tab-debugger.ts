import { PagewireError } from '../../../core/errors.js';
import type { NumberedChannel } from '../../../protocol/multiplexer.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpParams } from './allowed-frames.js';
import { CdpFilter, type FilterRules } from './cdp-filter.js';
import type { SendCommand } from './cdp-filter-parts.js';

/**
 * Attaches `chrome.debugger` to one tab, and carries filtered CDP over a channel. It detaches when the channel closes.
 */
export class TabDebugger {
  readonly channel: NumberedChannel;
  /** Resolves to the tab's target id once the debugger is attached. */
  readonly targetId: Promise<string>;
  readonly #tabId: number;
  readonly #filter: CdpFilter;
  #isOpen = true;

  constructor(tabId: number, channel: NumberedChannel, rules: FilterRules) {
    this.channel = channel;
    this.#tabId = tabId;
    this.#filter = new CdpFilter(rules, this.#send);
    channel.addEventListener('message', ({ data }) => void this.#command(JSON.parse(data as string)));
    channel.addEventListener('close', () => {
      this.#isOpen = false;
      chrome.debugger.detach({ tabId }).catch(ignore());
    });
    this.targetId = this.#attach().catch((cause) => {
      this.end();
      throw new PagewireError('unavailable', `The browser lets no debugger into that tab: ${errorMessage(cause)}`);
    });
  }

  end(): void {
    this.channel.close();
  }

  forwardEvent(sessionId: string | undefined, method: string, given: object = {}): void {
    if (this.#filter.hasLeftAllowedSites(sessionId, method, given)) this.end();
    const params = this.#filter.filterEvent(sessionId, method, given);
    if (params) this.channel.send(JSON.stringify({ method, params, sessionId }));
  }

  async #attach(): Promise<string> {
    const tab = { tabId: this.#tabId };
    // The previous debugger may still be detaching.
    await chrome.debugger.detach(tab).catch(ignore());
    if (this.#isOpen) await chrome.debugger.attach(tab, '1.3');
    const { targetInfo } = (await chrome.debugger.sendCommand(tab, 'Target.getTargetInfo')) as CdpParams;
    if (this.#isOpen && this.#filter.allows(targetInfo.url)) return targetInfo.targetId;
    await chrome.debugger.detach(tab);
    throw new Error('It has left the allowed sites.');
  }

  readonly #send: SendCommand = async (sessionId, method, params) =>
    (await chrome.debugger.sendCommand({ tabId: this.#tabId, sessionId }, method, params)) ?? {};

  async #command({ id, sessionId, method, params = {} }: CdpParams): Promise<void> {
    try {
      this.#filter.assertMaySend(sessionId, method, params);
      const reply = await chrome.debugger.sendCommand({ tabId: this.#tabId, sessionId }, method, params);
      const result = this.#filter.filterReply(sessionId, method, params, reply ?? {});
      this.channel.send(JSON.stringify({ id, result: result instanceof Promise ? await result : result, sessionId }));
    } catch (cause) {
      this.channel.send(JSON.stringify({ id, error: errorOf(errorMessage(cause)), sessionId }));
    }
  }
}

/** `chrome.debugger` puts the CDP error, as JSON, into its own error's message. */
function errorOf(message: string): object {
  return message.startsWith('{"') ? JSON.parse(message) : { message };
}
