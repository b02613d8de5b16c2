import { expect, onTestFinished, test } from 'vitest';
import { SCRIPT } from '../page/support.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { startSite } from '../support/site.js';

test('NODE_DEBUG shows traffic, waits and ignored errors, and no secret', async () => {
  const site = await startSite();
  const agent = await connectMcp([], { env: { NODE_DEBUG: 'pagewire*' } });
  onTestFinished(() => Promise.all([agent.close(), site.close()]));
  const signIn = tool('sign_in', "({ word }) => { location = '/?key=' + word; throw new Error(word); }");
  const url = site.page(`<title>hunter2</title><input type="password" aria-label="Word">${native(signIn)}`);
  await agent.open(`${url}?key=hunter2`);
  await agent.call('webmcp_act', { steps: [{ do: 'fill', target: 'Word', value: 'hunter2' }] });
  expect(await agent.text('sign_in', { word: 'hunter2' })).toContain('hunter2');

  for (const line of [
    /MCP \d+: .* received tools\/call #\d/,
    /MCP \d+: .* sent result #\d/,
    /CALL \d+: .* sign_in starts in page 1/,
    /CDP \d+: .* sent #\d+ Page.navigate session \w+, \d+ characters/,
    /WIRE \d+: .* received tools, \d+ characters/,
    /WAIT \d+: .* page 1 is ready after \d+ ms/,
    /IGNORED \d+: .*Error/,
  ])
    await expect.poll(agent.stderr).toMatch(line);
  expect(agent.stderr()).not.toContain('hunter2');

  const badAddress = `pagewire.followFrame(document.createElement('iframe'), { from: ['no address'] })`;
  await agent.open(site.page(SCRIPT + script(`PAGEWIRE_DEBUG = 'pagewire:ignored'; ${badAddress}`)));
  expect(await agent.text('webmcp_read_console')).toMatch(/pagewire:ignored TypeError: .*Invalid URL/);
});
