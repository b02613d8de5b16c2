import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { native, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { agentForTest } from './support.js';

test('a public page connects once it may reach loopback, and a frame that may not is told why', async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const agent = await agentForTest([site.origin, site.otherSite]);
  const asPublic = `--ip-address-space-overrides=127.0.0.1:${new URL(site.origin).port}=public`;
  const browser = await launchChromium({ args: [asPublic] });
  onTestFinished(() => browser.close());
  const session = await browser.target().createCDPSession();
  const permit = (setting) =>
    session.send('Browser.setPermission', { origin: site.origin, permission: { name: 'loopback-network' }, setting });

  const relayed = (name) =>
    `<script src="/dist/pagewire.page.js" data-relay-port="${agent.port}"></script>${native(tool(name))}`;
  const page = await browser.newPage();
  const advice = [];
  page.on('console', (message) => message.text().includes('allow local network access') && advice.push(message.text()));
  await page.goto(site.page(`<iframe allow="tools" src="${site.page(relayed('framed'), site.otherSite)}"></iframe>`));
  await expect.poll(() => advice.join()).toContain(site.otherSite);

  await permit('denied');
  await page.goto(site.page(relayed('top')));
  await expect.poll(() => advice.join()).toContain(site.origin);
  expect(await agent.names()).toEqual([]);

  await permit('granted');
  await expect.poll(agent.names).toEqual(['top']);
  expect(await agent.text('top')).toBe('top ran');
});
