// Entry of the bridge: the content script in the extension's isolated world. It has no secrets, and only forwards
// packets between the page's main world and the service worker.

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
      // Reading `lastError` keeps it from being logged to the console.
      void runtime.lastError;
      if (link?.port !== port) return;
      disconnect();
      // The service worker was stopped. Connecting again wakes it.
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

  /** Calls still in transit are lost with the port, so a page that is restored later starts none of them. */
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

// The service worker injects this script into open pages again whenever the allowed sites change.
const world = globalThis as { bridge?: Bridge };
if (Object.hasOwn(world, 'bridge') && world.bridge?.isCurrent()) world.bridge.connect();
else {
  if (Object.hasOwn(world, 'bridge')) world.bridge?.close();
  world.bridge = openBridge();
}
