// Evaluates the `tools` permissions policy. A browser with WebMCP turned off does not know that feature, so a frame
// asks its parent.

import { MAX_LISTING_MS } from '../../../core/tool-list.js';
import type { Untyped } from '../../../injected/registry/dialects.js';
import { iframeAllowsTools } from '../../../util/permissions-policy.js';

const QUESTION = 'pagewire-extension: may this frame offer tools?';
const [YES, NO] = ['pagewire-extension: it may', 'pagewire-extension: it may not'];
/** The question is repeated, because a parent on a newly allowed site may get its content script after this frame. */
const ASK_AGAIN_MS = 200;

/** Whether the permissions policy lets this document offer tools. False if its parent frame does not answer. */
export async function mayOfferTools(): Promise<boolean> {
  const policy = (document as Untyped).featurePolicy;
  if (policy?.features().includes('tools')) return policy.allowsFeature('tools');
  if (window === top) return true;
  return new Promise((resolve) => {
    const lifetime = new AbortController();
    const ask = (): void => parent.postMessage(QUESTION, '*');
    const [asking, timeout] = [setInterval(ask, ASK_AGAIN_MS), setTimeout(finish, MAX_LISTING_MS, false)];
    function finish(verdict: boolean): void {
      lifetime.abort();
      clearInterval(asking);
      clearTimeout(timeout);
      resolve(verdict);
    }
    onPolicyMessage([YES, NO], ({ source, data }) => source === parent && finish(data === YES), lifetime.signal);
    ask();
  });
}

/** Answers the child frames that ask whether they may offer tools, from their element's `allow` attribute. */
export function answerFramePolicyQueries(signal: AbortSignal): void {
  async function answer({ source, origin: asker }: MessageEvent): Promise<void> {
    const element = findFrameElement(source, document);
    if (!element) return;
    const attributes = new Map([...element.attributes].map(({ name, value }) => [name, value]));
    const isAllowed = iframeAllowsTools(attributes, asker, origin) && (await mayOfferTools());
    (source as Window).postMessage(isAllowed ? YES : NO, '*');
  }
  onPolicyMessage([QUESTION], answer, signal);
}

/** Listens for policy messages, and hides them from the page's own listeners, which don't expect them. */
function onPolicyMessage(messages: string[], listener: (event: MessageEvent) => unknown, signal: AbortSignal): void {
  function take(event: MessageEvent): void {
    if (!event.isTrusted || !messages.includes(event.data)) return;
    event.stopImmediatePropagation();
    listener(event);
  }
  addEventListener('message', take, { capture: true, signal });
}

function findFrameElement(frame: unknown, root: Document | ShadowRoot): Element | undefined {
  for (const element of root.querySelectorAll<HTMLIFrameElement>('iframe, frame, object'))
    if (element.contentWindow === frame) return element;
  for (const element of root.querySelectorAll('*')) {
    const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
    const found = shadow && findFrameElement(frame, shadow);
    if (found) return found;
  }
  return undefined;
}
