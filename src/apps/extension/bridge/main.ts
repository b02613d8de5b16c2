// The entry of the content script in the extension's own world. It knows no secret, and only passes packets on.
import { stayAwake } from '../../../page/serving/stay-awake.js';
import { onPassed, pass } from '../../../page/serving/worlds.js';
import { answerFrames, mayOfferTools } from './frame-policy.js';
import { DOCUMENT_PORT, type FromBridge, type ToBridge } from './messages.js';
import { Pacer } from './pacer.js';

interface Bridge {
  /** False once the extension has been reloaded, or the window has another document. */
  isCurrent(): boolean;
  connect(): void;
  close(): void;
}

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 5000;

function openBridge(): Bridge {
  const [owner, runtime, life] = [document, chrome.runtime, new AbortController()];
  const { signal } = life;
  const isCurrent = (): boolean => owner === document && runtime.id !== undefined;
  let link: { port: chrome.runtime.Port; pacer: Pacer } | undefined;
  let letSleep: (() => void) | undefined;
  let isReaderReady = false;
  let isAway = false;
  let delay = FIRST_RETRY_MS;

  function connect(): void {
    if (link || isAway || !isReaderReady || !isCurrent() || Reflect.get(document, 'prerendering')) return;
    const port = runtime.connect({ name: DOCUMENT_PORT });
    link = { port, pacer: new Pacer(tell) };
    port.onMessage.addListener((message) => link?.port === port && receive(message));
    port.onDisconnect.addListener(() => {
      // Reading it keeps it off the console.
      void runtime.lastError;
      if (link?.port !== port) return;
      disconnect();
      // The worker has been stopped, and this wakes it.
      setTimeout(connect, delay);
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    });
  }

  function tell(message: FromBridge): void {
    if (isCurrent()) link?.port.postMessage(message);
  }

  function receive(message: ToBridge): void {
    if (typeof message === 'string') {
      link?.pacer.expectReply();
      pass('in', message);
    } else if (message.type === 'agents') keepAwake(message.areThere);
    else if (message.type === 'stop') disconnect();
    else void introduce();
  }

  async function introduce(): Promise<void> {
    const welcomed = link;
    delay = FIRST_RETRY_MS;
    const isBlocked = !(await mayOfferTools());
    if (link === welcomed) tell({ type: 'policy', isBlocked });
  }

  function keepAwake(isWanted: boolean): void {
    letSleep?.();
    letSleep = isWanted && window === top ? stayAwake() : undefined;
  }

  /** Calls that are still on their way go with the port, so a page that comes back starts none of them. */
  function disconnect(): void {
    if (!link) return;
    link.pacer.stop();
    if (isCurrent()) link.port.disconnect();
    link = undefined;
    keepAwake(false);
    pass('in');
  }

  function leave({ type, isTrusted }: Event): void {
    if (!isTrusted) return;
    if (type === 'freeze') tell({ type: 'frozen' });
    isAway = true;
    disconnect();
  }

  function comeBack({ isTrusted }: Event): void {
    if (!isTrusted) return;
    isAway = false;
    connect();
  }

  function onPacket(packet: string): void {
    if (packet) link?.pacer.send(packet);
    else if (!isReaderReady) {
      isReaderReady = true;
      connect();
    }
  }

  for (const type of ['pagehide', 'freeze']) addEventListener(type, leave, { capture: true, signal });
  for (const type of ['pageshow', 'resume', 'prerenderingchange'])
    addEventListener(type, comeBack, { capture: true, signal });
  answerFrames(signal);
  onPassed('out', onPacket, signal);
  pass('in');
  return {
    isCurrent,
    connect,
    close() {
      life.abort();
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
