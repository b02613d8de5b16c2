import { afterAll, expect, test } from 'vitest';
import { SCRIPT } from '../../page/support.js';
import { useAgent } from '../../support/connection-modes.js';
import { native, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';

const site = await startSite();
afterAll(site.close);
const agent = useAgent('through the relay', site);

/** Opens a page whose frame has this tool. `next` is a page for it to go to. */
async function openFramed(frameHead, name, handlerFor) {
  const next = site.page(agent.head + native(tool('next')));
  const framed = site.page(frameHead + native(tool(name, handlerFor(next))));
  await agent.open(site.page(`${agent.head}<iframe src="${framed}"></iframe>`));
  await expect.poll(agent.names).toContain(name);
  return next;
}

test("a frame's result arrives even if the next page is ready before the handler returns", async () => {
  const busy = 'for (const end = Date.now() + 500; Date.now() < end; );';
  const next = await openFramed(SCRIPT, 'busy', (to) => `() => { top.location = '${to}'; ${busy} return 'sent'; }`);
  expect((await agent.text('busy')).split('\n').slice(0, 2)).toEqual(['sent', `The page went to ${next}`]);
});

test('a call whose answer goes with its page says where the tab went, and not that it has closed', async () => {
  const next = await openFramed('', 'silent', (to) => `() => new Promise(() => { top.location = '${to}'; })`);
  const answer = await agent.text('silent');
  expect(answer).toContain(`outcome_unknown: The page left before the tool answered, and went to ${next}.`);
  expect(answer).not.toMatch(/closed|gone/);
  // An error does not wait for the next page's tools, so the next answer may name them.
  await expect.poll(agent.names).toContain('next');
  expect(await agent.text('next')).toMatch(/^next ran(\nNew tools on this page: next\.)?$/);
});
