// The helpers that read a page, or wait for something in it.
import type { Protocol } from 'devtools-protocol';
import * as z from 'zod';
import { matchSelector } from '../../../automation/locators/selectors.js';
import type { SelectorMatches } from '../../../core/injected-script.js';
import {
  defineHelper,
  enumArgument,
  numberArgument,
  optionsArgument,
  SELECTOR_ARGUMENT,
  secondsArgument,
  stringArgument,
  withDefault,
} from './arguments.js';
import type { CustomToolCall } from './call.js';
import { ELEMENT_TIMEOUT_ARGUMENT } from './input.js';
import { findAllowedTarget } from './tabs.js';
import { sessionIdOf, targetIdOfSession } from './target-session.js';
import { waitForCondition, waitForReply, waitWithin } from './waiting.js';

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

const ELEMENT_OPTIONS = optionsArgument({
  state: withDefault(enumArgument('state', Object.keys(ELEMENT_STATES) as (keyof typeof ELEMENT_STATES)[]), 'visible'),
  timeoutSec: ELEMENT_TIMEOUT_ARGUMENT,
});
const EVENT_OPTIONS = optionsArgument({
  /** Null means the browser's session, and undefined the current tab's. */
  sessionId: stringArgument('sessionId').nullish(),
  timeoutSec: secondsArgument('timeoutSec', 30),
});

/** A page with an open dialog runs no script, so then only the browser is asked. */
async function readPageInfo(call: CustomToolCall): Promise<{ url: string; title: string; dialog: unknown }> {
  const lease = await call.lease();
  const { dialog } = lease;
  if (!dialog || !lease.isDialogOpen())
    return (await call.session()).evaluate(PAGE_INFO) as ReturnType<typeof readPageInfo>;
  const { url, title } = await findAllowedTarget(call, call.currentTabId);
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

/** The helpers of custom tools that evaluate in a page, describe it, and wait for its elements, requests and events. */
export const QUERY_HELPERS = {
  pageInfo: defineHelper([], readPageInfo),

  js: defineHelper(
    [stringArgument('The expression'), optionsArgument({ targetId: withDefault(stringArgument('targetId'), '') })],
    async (call, [source, options]) => {
      const targetId = options.targetId || call.currentTabId;
      const session = await call.session(targetId);
      if (targetId !== call.homeTab.id) return session.evaluate(source);
      session.assertAllowed();
      return session.evaluate(await waitForReply(call.progress, 'Runtime.evaluate', () => call.hooks.prepare(source)));
    },
  ),

  accessibilitySnapshot: defineHelper([], async (call) => {
    const { nodes } = await (await call.session()).send('Accessibility.getFullAXTree', {});
    const { url, title } = await readPageInfo(call);
    return { url, title, nodes: nodes.filter((node) => !node.ignored && node.backendDOMNodeId).map(plainNode) };
  }),

  waitMs: defineHelper([withDefault(numberArgument('The time'), 1000)], ({ progress }, [ms]) =>
    waitWithin(progress, ms, new Promise(() => {})),
  ),

  waitForLoad: defineHelper([secondsArgument('timeoutSec', 15)], (call, [ms]) => {
    const { currentTabId } = call;
    const hasLoaded = async (): Promise<boolean> =>
      (await (await call.session(currentTabId)).evaluate('document.readyState')) === 'complete';
    return waitForCondition(call, ms, hasLoaded);
  }),

  waitForElement: defineHelper([SELECTOR_ARGUMENT, ELEMENT_OPTIONS], (call, [selector, { state, timeoutSec: ms }]) => {
    const { currentTabId } = call;
    return waitForCondition(call, ms, async () => {
      const session = await call.session(currentTabId);
      return ELEMENT_STATES[state](await session.whileAllowed(() => matchSelector(session.lease.context, selector)));
    });
  }),

  waitForNetworkIdle: defineHelper(
    [secondsArgument('idleSec', 0.5), secondsArgument('timeoutSec', 30)],
    async (call, [idleMs, ms]) => {
      // Earlier quiet does not count: the request of a click just before this call may not have begun yet.
      const calledAt = performance.now();
      const { isNetworkIdle, send } = await call.session();
      const isIdle = (): boolean => isNetworkIdle(idleMs, calledAt);
      // The page reports the requests that it has begun before it replies to a command.
      return waitForCondition(call, ms, async () => isIdle() && Boolean(await send('Page.getFrameTree')) && isIdle());
    },
  ),

  drainEvents: defineHelper([], async (call) => {
    const { currentTabId } = call;
    await call.session(currentTabId);
    return call.events.drain(sessionIdOf(currentTabId));
  }),

  /** One poll of the wait with this key. The first begins the wait synchronously, so it sees the events of every later helper. */
  waitForEvent: defineHelper(
    [z.unknown(), stringArgument('method').regex(/\S/, 'method must name an event.'), EVENT_OPTIONS],
    async (call, [key, method, { sessionId = sessionIdOf(call.currentTabId), timeoutSec: ms }]) => {
      const isNew = call.events.beginWait(key, method, sessionId ?? undefined, ms);
      if (isNew) await (sessionId === null ? call.browserSession() : call.session(targetIdOfSession(sessionId)));
      return call.events.next(key);
    },
  ),

  endWait: defineHelper([z.unknown()], ({ events }, [key]) => events.endWait(key)),
};
