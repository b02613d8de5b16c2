// The entry of the content script in the extension's own world. It knows no secret, and only passes packets on.

import { onCrossWorldPacket, sendAcrossWorlds } from '../../../injected/serving/cross-world.js';
import { preventTabFreezing } from '../../../injected/serving/prevent-freezing.js';
import { answerFramePolicyQueries, mayOfferTools } from './frame-policy.js';
import { DOCUMENT_PORT, type MessageFromBridge, type MessageToBridge } from './messages.js';
import { PacketThrottle } from './throttle.js';

interface Bridge {
  /** False once the extension has been reloaded, or the window has another document. */
  isCurrent(): boolean;
  connect(): void;
  close(): void;
}

const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 5000;

function openBridge(): Bridge {
  const [owner, runtime, lifetime] = [document, chrome.runtime, new AbortController()];
  const { signal } = lifetime;
  const isCurrent = (): boolean => owner === document && runtime.id !== undefined;
  let link: { port: chrome.runtime.Port; throttle: PacketThrottle } | undefined;
  let allowFreezing: (() => void) | undefined;
  let isReaderReady = false;
  let isSuspended = false;
  let delay = FIRST_RETRY_MS;

  function connect(): void {
    if (link || isSuspended || !isReaderReady || !isCurrent() || Reflect.get(document, 'prerendering')) return;
    const port = runtime.connect({ name: DOCUMENT_PORT });
    link = { port, throttle: new PacketThrottle(send) };
    port.onMessage.addListener((message) => link?.port === port && receive(message));
    port.onDisconnect.addListener(() => {
      // Reading it keeps it off the console.
      void runtime.lastError;
      if (link?.port !== port) return;
      disconnect();
      // The worker has been stopped, and this wakes it.
      setTimeout(connect, delay);
      delay = Math.min(2 * delay, MAX_RETRY_MS);
    });
  }

  function send(message: MessageFromBridge): void {
    if (isCurrent()) link?.port.postMessage(message);
  }

  function receive(message: MessageToBridge): void {
    if (typeof message === 'string') {
      link?.throttle.expectReply();
      sendAcrossWorlds('in', message);
    } else if (message.type === 'agents') keepAwake(message.areThere);
    else if (message.type === 'stop') disconnect();
    else void reportPolicy();
  }

  async function reportPolicy(): Promise<void> {
    const welcomed = link;
    delay = FIRST_RETRY_MS;
    const isBlocked = !(await mayOfferTools());
    if (link === welcomed) send({ type: 'policy', isBlocked });
  }

  function keepAwake(isWanted: boolean): void {
    allowFreezing?.();
    allowFreezing = isWanted && window === top ? preventTabFreezing() : undefined;
  }

  /** Calls that are still on their way go with the port, so a page that comes back starts none of them. */
  function disconnect(): void {
    if (!link) return;
    link.throttle.stop();
    if (isCurrent()) link.port.disconnect();
    link = undefined;
    keepAwake(false);
    sendAcrossWorlds('in');
  }

  function suspend({ type, isTrusted }: Event): void {
    if (!isTrusted) return;
    if (type === 'freeze') send({ type: 'frozen' });
    isSuspended = true;
    disconnect();
  }

  function resume({ isTrusted }: Event): void {
    if (!isTrusted) return;
    isSuspended = false;
    connect();
  }

  function onPacket(packet: string): void {
    if (packet) link?.throttle.send(packet);
    else if (!isReaderReady) {
      isReaderReady = true;
      connect();
    }
  }

  for (const type of ['pagehide', 'freeze']) addEventListener(type, suspend, { capture: true, signal });
  for (const type of ['pageshow', 'resume', 'prerenderingchange'])
    addEventListener(type, resume, { capture: true, signal });
  answerFramePolicyQueries(signal);
  onCrossWorldPacket('out', onPacket, signal);
  sendAcrossWorlds('in');
  return {
    isCurrent,
    connect,
    close() {
      lifetime.abort();
      disconnect();
    },
  };
}

// The worker runs this again in open pages whenever the allowed sites change.
const world = globalThis as { bridge?: Bridge };
if (Object.hasOwn(world, 'bridge') && world.bridge?.isCurrent()) world.bridge.connect();
else {
  if (Object.hasOwn(world, 'bridge')) world.bridge?.close();
  world.bridge = openBridge();
}
