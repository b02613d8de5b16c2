// The helpers that ask a page, or wait for it.
import type { Protocol } from 'devtools-protocol';
import { matchesOf } from '../../../automation/selectors.js';
import type { Matches } from '../../../protocol/access.js';
import { msOf, numberOf, oneOf, optionsOf, selectorOf, textOf } from './arguments.js';
import type { Helper, ToolCall } from './call.js';
import { TARGET_WAIT_SEC } from './input.js';
import { sessionIdOf, targetOfSession } from './link.js';
import { TABS } from './tabs.js';

const PAGE_INFO = `({
  url: location.href,
  title: document.title,
  viewport: { width: innerWidth, height: innerHeight },
  scroll: { x: scrollX, y: scrollY },
  page: { width: document.documentElement?.scrollWidth ?? 0, height: document.documentElement?.scrollHeight ?? 0 },
  ready_state: document.readyState,
  dialog: null,
})`;

const STATES = {
  attached: ({ count }) => count > 0,
  detached: ({ count }) => !count,
  visible: ({ visibleCount }) => visibleCount > 0,
  hidden: ({ visibleCount }) => !visibleCount,
} satisfies Record<string, (matches: Matches) => boolean>;

const NODE_STATES: readonly string[] = ['checked', 'pressed', 'selected', 'expanded', 'disabled'];

async function pageInfo(call: ToolCall): Promise<{ url: string; title: string; dialog: unknown }> {
  const { tab, dialog } = await call.seat();
  if (!dialog || !tab.isBlocked()) return (await call.link()).evaluate(PAGE_INFO) as ReturnType<typeof pageInfo>;
  const { url, title } = await TABS.currentTab(call);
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

export const LOOKING = {
  pageInfo,

  async js(call, expression, options) {
    const { targetId } = optionsOf(options, ['targetId']);
    const id = textOf(targetId ?? '', 'targetId') || call.currentId;
    const [link, source] = [await call.link(id), textOf(expression, 'The expression')];
    if (id !== call.home.tab.id) return link.evaluate(source);
    link.assertInBounds();
    return link.evaluate(await call.clock.reply('Runtime.evaluate', () => call.hooks.prepare(source)));
  },

  async accessibilitySnapshot(call) {
    const { nodes } = await (await call.link()).send('Accessibility.getFullAXTree', {});
    const { url, title } = await pageInfo(call);
    return { url, title, nodes: nodes.filter((node) => !node.ignored && node.backendDOMNodeId).map(plainNode) };
  },

  waitMs: ({ clock }, ms) => clock.sleep(numberOf(ms ?? 1000, 'The time')),

  waitForLoad(call, timeoutSec) {
    const { currentId } = call;
    const hasLoaded = async (): Promise<boolean> =>
      (await (await call.link(currentId)).evaluate('document.readyState')) === 'complete';
    return call.clock.until(msOf(timeoutSec ?? 15), hasLoaded);
  },

  waitForElement(call, target, options) {
    const { currentId } = call;
    const { state, timeoutSec } = optionsOf(options, ['state', 'timeoutSec']);
    const selector = selectorOf(target);
    const holds = STATES[oneOf(state ?? 'visible', 'state', Object.keys(STATES) as (keyof typeof STATES)[])];
    return call.clock.until(msOf(timeoutSec ?? TARGET_WAIT_SEC), async () => {
      const link = await call.link(currentId);
      return holds(await link.withinBounds(() => matchesOf(link.seat.view, selector)));
    });
  },

  async waitForNetworkIdle(call, idleSec, timeoutSec) {
    const [idleMs, ms] = [msOf(idleSec ?? 0.5, 'idleSec'), msOf(timeoutSec ?? 30)];
    const calledAt = performance.now();
    const link = await call.link();
    const isIdle = (): boolean => link.traffic.isIdleFor(idleMs, calledAt);
    // The page reports the requests that it has begun before it replies to a command.
    return call.clock.until(ms, async () => isIdle() && Boolean(await link.send('Page.getFrameTree')) && isIdle());
  },

  async drainEvents(call) {
    const { currentId } = call;
    await call.link(currentId);
    return call.events.drain(sessionIdOf(currentId));
  },

  /** One look of the wait with this key, which begins at the first, before any later helper does anything. */
  async waitForEvent(call, key, method, options) {
    const { sessionId = sessionIdOf(call.currentId), timeoutSec } = optionsOf(options, ['sessionId', 'timeoutSec']);
    if (!textOf(method, 'method').trim()) throw new Error('method must name an event.');
    const session = sessionId === null ? undefined : textOf(sessionId, 'sessionId');
    const isNew = call.events.begin(key, method as string, session, msOf(timeoutSec ?? 30));
    if (isNew) await (session === undefined ? call.browser() : call.link(targetOfSession(session)));
    return call.events.next(key);
  },

  endWait: ({ events }, key) => events.end(key),
} satisfies Record<string, Helper>;
