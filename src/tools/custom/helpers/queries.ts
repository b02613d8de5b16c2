// The helpers that ask a page, or wait for it.
import type { Protocol } from 'devtools-protocol';
import { matchSelector } from '../../../automation/locators/selectors.js';
import type { SelectorMatches } from '../../../core/injected-script.js';
import { msOf, numberOf, oneOf, optionsOf, selectorOf, textOf } from './arguments.js';
import type { CustomToolCall, Helper } from './call.js';
import { ELEMENT_TIMEOUT_SEC } from './input.js';
import { TAB_HELPERS } from './tabs.js';
import { sessionIdOf, targetIdOfSession } from './target-session.js';

const PAGE_INFO = `({
  url: location.href,
  title: document.title,
  viewport: { width: innerWidth, height: innerHeight },
  scroll: { x: scrollX, y: scrollY },
  page: { width: document.documentElement?.scrollWidth ?? 0, height: document.documentElement?.scrollHeight ?? 0 },
  ready_state: document.readyState,
  dialog: null,
})`;

const ELEMENT_STATES = {
  attached: ({ count }) => count > 0,
  detached: ({ count }) => !count,
  visible: ({ visibleCount }) => visibleCount > 0,
  hidden: ({ visibleCount }) => !visibleCount,
} satisfies Record<string, (matches: SelectorMatches) => boolean>;

const NODE_STATES: readonly string[] = ['checked', 'pressed', 'selected', 'expanded', 'disabled'];

async function pageInfo(call: CustomToolCall): Promise<{ url: string; title: string; dialog: unknown }> {
  const { tab, dialog } = await call.lease();
  if (!dialog || !tab.isDialogOpen()) return (await call.session()).evaluate(PAGE_INFO) as ReturnType<typeof pageInfo>;
  const { url, title } = await TAB_HELPERS.currentTab(call);
  return { dialog: { type: dialog.type, message: dialog.message }, url, title };
}

function plainNode({ backendDOMNodeId, role, name, value, properties = [] }: Protocol.Accessibility.AXNode): object {
  const states = properties
    .filter((property) => NODE_STATES.includes(property.name))
    .map(({ name: state, value: { value: is } }) => [state, is === 'mixed' ? is : `${is}` === 'true']);
  return {
    backendNodeId: backendDOMNodeId,
    role: `${role?.value ?? ''}`,
    name: `${name?.value ?? ''}`.replace(/\s+/g, ' ').trim(),
    ...(value && { value: `${value.value}` }),
    ...Object.fromEntries(states),
  };
}

export const QUERY_HELPERS = {
  pageInfo,

  async js(call, expression, options) {
    const { targetId } = optionsOf(options, ['targetId']);
    const id = textOf(targetId ?? '', 'targetId') || call.currentTabId;
    const [link, source] = [await call.session(id), textOf(expression, 'The expression')];
    if (id !== call.homeTab.tab.id) return link.evaluate(source);
    link.assertAllowed();
    return link.evaluate(await call.clock.reply('Runtime.evaluate', () => call.hooks.prepare(source)));
  },

  async accessibilitySnapshot(call) {
    const { nodes } = await (await call.session()).send('Accessibility.getFullAXTree', {});
    const { url, title } = await pageInfo(call);
    return { url, title, nodes: nodes.filter((node) => !node.ignored && node.backendDOMNodeId).map(plainNode) };
  },

  waitMs: ({ clock }, ms) => clock.sleep(numberOf(ms ?? 1000, 'The time')),

  waitForLoad(call, timeoutSec) {
    const { currentTabId } = call;
    const hasLoaded = async (): Promise<boolean> =>
      (await (await call.session(currentTabId)).evaluate('document.readyState')) === 'complete';
    return call.clock.until(msOf(timeoutSec ?? 15), hasLoaded);
  },

  waitForElement(call, target, options) {
    const { currentTabId } = call;
    const { state, timeoutSec } = optionsOf(options, ['state', 'timeoutSec']);
    const selector = selectorOf(target);
    const holds =
      ELEMENT_STATES[
        oneOf(state ?? 'visible', 'state', Object.keys(ELEMENT_STATES) as (keyof typeof ELEMENT_STATES)[])
      ];
    return call.clock.until(msOf(timeoutSec ?? ELEMENT_TIMEOUT_SEC), async () => {
      const link = await call.session(currentTabId);
      return holds(await link.whileAllowed(() => matchSelector(link.lease.view, selector)));
    });
  },

  async waitForNetworkIdle(call, idleSec, timeoutSec) {
    const [idleMs, ms] = [msOf(idleSec ?? 0.5, 'idleSec'), msOf(timeoutSec ?? 30)];
    const calledAt = performance.now();
    const link = await call.session();
    const isIdle = (): boolean => link.network.isIdleFor(idleMs, calledAt);
    // The page reports the requests that it has begun before it replies to a command.
    return call.clock.until(ms, async () => isIdle() && Boolean(await link.send('Page.getFrameTree')) && isIdle());
  },

  async drainEvents(call) {
    const { currentTabId } = call;
    await call.session(currentTabId);
    return call.events.drain(sessionIdOf(currentTabId));
  },

  /** One look of the wait with this key, which begins at the first, before any later helper does anything. */
  async waitForEvent(call, key, method, options) {
    const { sessionId = sessionIdOf(call.currentTabId), timeoutSec } = optionsOf(options, ['sessionId', 'timeoutSec']);
    if (!textOf(method, 'method').trim()) throw new Error('method must name an event.');
    const session = sessionId === null ? undefined : textOf(sessionId, 'sessionId');
    const isNew = call.events.beginWait(key, method as string, session, msOf(timeoutSec ?? 30));
    if (isNew) await (session === undefined ? call.browserSession() : call.session(targetIdOfSession(session)));
    return call.events.next(key);
  },

  endWait: ({ events }, key) => events.endWait(key),
} satisfies Record<string, Helper>;
