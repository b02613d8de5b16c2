import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { HELPERS, SCRIPT, useBrowser } from '../../page/support.js';
import { agentForTest, fakeTab, newUser, SHOP, startAgent } from './support.js';

const world = useBrowser();
let agent;
beforeAll(async () => {
  agent = await startAgent([world.site.origin]);
});
beforeEach(() => expect.poll(agent.pages).toEqual([]));
afterAll(() => agent.close());

const REFUSED = /^unavailable: The tool was not called: the browser has frozen its tab.*to the front/;

async function openTab(code, { port } = agent) {
  const page = await world.open(
    `${SCRIPT.replace('src', `data-relay-port="${port}" src`)}${HELPERS}<script>${code}</script>`,
  );
  const session = await page.createCDPSession();
  const become = (state) => session.send('Page.setWebLifecycleState', { state });
  return { page, freeze: () => become('frozen'), thaw: () => become('active') };
}

test('a call to a frozen tab is refused, for a guest too, and does not run when the tab thaws', async () => {
  const env = newUser();
  const host = await agentForTest([world.site.origin], { env });
  const guest = await agentForTest([world.site.origin], { env, port: host.port });
  const tab = await openTab(`let sent = 0; add('send', () => ++sent); add('peek', () => 'sent ' + sent)`, host);
  await expect.poll(guest.names).toEqual(['peek', 'send']);
  await tab.freeze();
  for (const each of [host, guest]) {
    await expect.poll(() => each.text('peek')).toMatch(REFUSED);
    expect(await each.text('send')).toMatch(REFUSED);
  }
  await tab.thaw();
  for (const each of [host, guest]) {
    await expect.poll(() => each.text('peek')).toBe('sent 0');
    expect(await each.pages()).toHaveLength(1);
  }
});

test('a live tab of the origin wins over a frozen one that was used later, until that one thaws', async () => {
  await openTab(`add('which', () => 'earlier')`);
  await expect.poll(agent.pages).toHaveLength(1);
  const later = await openTab(`add('which', () => 'later')`);
  await expect.poll(() => agent.text('which')).toBe('later');
  await later.freeze();
  await expect.poll(() => agent.text('which')).toBe('earlier');
  await later.thaw();
  await expect.poll(() => agent.text('which')).toBe('later');
});

test('a call that is under way ends with the freeze, and its handler is told at the thaw', async () => {
  const tab = await openTab(`add('slow', (_, { signal }) => new Promise(() => { window.given = signal; }))`);
  await expect.poll(agent.names).toEqual(['slow']);
  const answer = agent.text('slow');
  await expect.poll(() => tab.page.evaluate('window.given?.aborted')).toBe(false);
  await tab.freeze();
  expect(await answer).toMatch(/^outcome_unknown: The browser froze the tab.*to the front/);
  await tab.thaw();
  await expect.poll(() => tab.page.evaluate('given.aborted')).toBe(true);
});

test('a connected tab holds a lock, which keeps Chromium from freezing it, and lets go with the connection', async () => {
  const own = await agentForTest([world.site.origin]);
  const { page } = await openTab('', own);
  const held = () => page.evaluate(async () => (await navigator.locks.query()).held.map(({ name }) => name));
  await expect.poll(held).toEqual(['pagewire-relay']);
  await own.close();
  await expect.poll(held).toEqual([]);
});

test('the lock does not keep a page out of the back/forward cache', async () => {
  const { page } = await openTab(
    `onpageshow = (event) => { window.cached = event.persisted; }; add('cached', () => cached)`,
  );
  await expect.poll(() => agent.text('webmcp_call_tool', { name: 'cached' })).toBe('false');
  await page.goto(world.site.page('Elsewhere'));
  await page.evaluate(() => history.back());
  await expect.poll(() => agent.text('webmcp_call_tool', { name: 'cached' })).toBe('true');
});

test('nothing is sent to a frozen tab, and one that never says whether it is frozen counts as live', async () => {
  const own = await agentForTest([SHOP]);
  const frozen = await fakeTab(own.port, { names: ['buy', 'refund'], page: { activeAt: 50, isFrozen: true } });
  await fakeTab(own.port, { answer: 'bought', page: { activeAt: 0 } });
  await expect.poll(own.pages).toHaveLength(2);
  expect(await own.text('refund')).toMatch(REFUSED);
  expect(await own.text('buy')).toBe('bought');
  expect(frozen.calls()).toEqual([]);
});
