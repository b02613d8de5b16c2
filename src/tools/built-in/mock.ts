import { PagewireError } from '../../core/errors.js';
import type { ActiveMock, Mock } from '../../core/mocks.js';
import { requireAutomation } from '../context.js';
import { defineTool } from '../define-tool.js';
import {
  createMock,
  describeMock,
  describeMockTarget,
  type MockBehavior,
  type MockTarget,
  parseMockTarget,
} from '../page/mock-rules.js';
import { actTool } from './act.js';
import { evaluateTool } from './evaluate.js';
import { navigateTool } from './navigate.js';
import { openPageTool } from './open-page.js';

/** How many mocks a tab may have. */
export const MAX_MOCKS = 50;

const EXTENSION_SCOPE = 'A request to a site that is not allowed in the extension still goes to its server.';

interface MockInput extends MockBehavior {
  url?: string;
  method?: string;
  off?: boolean;
}

type MockCommand = { do: 'list' } | { do: 'add'; mock: Mock } | { do: 'remove'; target?: MockTarget };

/** The built-in tool that answers a tab's requests in place of their server. */
export const mockTool = defineTool({
  name: 'webmcp_mock',
  title: 'Mock requests',
  description:
    "Answers a tab's matching requests in place of the server, over navigations. Without url, lists the mocks.",
  inputSchema: {
    type: 'object',
    properties: {
      url: { type: 'string', description: 'As */api/items/*, with * for any text.' },
      method: { type: 'string' },
      status: { type: 'integer' },
      body: { type: 'string', description: 'Text or JSON.' },
      contentType: { type: 'string' },
      delay: { type: 'integer', description: 'In ms. Alone, the server answers.' },
      fail: { type: 'boolean', description: 'A network error.' },
      off: { type: 'boolean', description: "Removes url's mock, or all." },
    },
  },
  annotations: { destructiveHint: true },
  scope: 'tab',
  needs: 'act',
  needsDebug: true,
  worksInEmptyTab: true,
  // A mock can put a script into the page, which can do whatever these do.
  deniedWith: [actTool, navigateTool, openPageTool, evaluateTool],
  repairInput: (input) =>
    input.body === undefined || typeof input.body === 'string' ? input : { ...input, body: JSON.stringify(input.body) },
  check: parseMockCommand,
  async handler(input, context) {
    const command = parseMockCommand(input);
    const listMocks = requireAutomation(context, 'listMocks');
    const before = await listMocks();
    if (command.do === 'list') return { status: 'completed', output: describeMocks(before) };

    const { mocks, summary } = command.do === 'add' ? add(before, command.mock) : remove(before, command.target);
    await requireAutomation(context, 'setMocks')(mocks, refusalNote);
    const scope = context.page.kind === 'extension' ? ` ${EXTENSION_SCOPE}` : '';
    const output = command.do === 'add' ? summary + scope : `${summary}\n${describeMocks(await listMocks())}`;
    return { status: 'completed', output };
  },
});

/** What the arguments of webmcp_mock ask for. Throws `invalid_input` where they make no sense together. */
export function parseMockCommand({ url, method, off, ...behavior }: MockInput): MockCommand {
  const target = url?.trim() ? parseMockTarget(url, method) : undefined;
  if (target) return off ? { do: 'remove', target } : { do: 'add', mock: createMock(target, behavior) };
  const { status, body, contentType, delay, fail } = behavior;
  if (method || (!off && (status || body || contentType || delay || fail)))
    throw new PagewireError('invalid_input', 'The mock has no url. Give a pattern, or * for any address.');
  return { do: off ? 'remove' : 'list' };
}

function add(before: readonly ActiveMock[], added: Mock): { mocks: Mock[]; summary: string } {
  const kept = before.map(({ mock }) => mock).filter(({ url, method }) => url !== added.url || method !== added.method);
  if (kept.length >= MAX_MOCKS)
    throw new PagewireError('over_limit', `The tab has ${MAX_MOCKS} mocks, which is the limit. Take some off first.`);
  const sentences = [
    `${kept.length < before.length ? 'Replaced the mock' : 'Set a mock'} for later requests: ${describeMock(added)}.`,
    !before.length && 'While the tab has mocks, it bypasses its cache and service workers.',
    kept.length && `The tab has ${kept.length + 1} mocks, and the latest that fits applies.`,
  ];
  return { mocks: [...kept, added], summary: sentences.filter(Boolean).join(' ') };
}

/** Without a method, a target stands for the mocks of every method. */
function remove(before: readonly ActiveMock[], target?: MockTarget): { mocks: Mock[]; summary: string } {
  const removed = before.filter(
    ({ mock }) => !target || (mock.url === target.url && (target.method ?? mock.method) === mock.method),
  );
  if (target && !removed.length)
    throw new PagewireError(
      'invalid_input',
      `There is no mock for ${describeMockTarget(target)}. ${describeMocks(before)}`,
    );
  const sentences = [
    `Removed ${count(removed.length, 'mock')}.`,
    removed.some(({ matched }) => matched) && 'The page keeps what it got from a mock until it asks again.',
  ];
  const mocks = before.filter((each) => !removed.includes(each)).map(({ mock }) => mock);
  return { mocks, summary: sentences.filter(Boolean).join(' ') };
}

function describeMocks(mocks: readonly ActiveMock[]): string {
  if (!mocks.length) return 'The tab has no mocks.';
  const lines = mocks.map(({ mock, matched, refused }) => {
    const passed = refused ? ` Not allowed for ${refused} more.` : '';
    return `- ${describeMock(mock)}. Matched ${count(matched, 'request')}.${passed}`;
  });
  return [`The tab's mocks${mocks.length > 1 ? ', of which the last that fits applies' : ''}:`, ...lines].join('\n');
}

function refusalNote(mock: Mock): string {
  const cause = 'its page or frame is not known to be of a site where mocks are allowed (--page-access debug)';
  return `A request fitted the mock for ${describeMockTarget(mock)}, and was not mocked: ${cause}.`;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
