import { expect, onTestFinished, test } from 'vitest';
import { inspectorIn } from '../apps/inspector/inspector-page.js';
import { launchChromium } from '../support/chromium.js';
import { startServe } from '../support/serve.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';
import { runEvals } from './evals-support.js';

const shop = (step) =>
  toolPage(
    `tool('cart.add', (input) => ({ count: seen.push(input) * ${step}, $ref: input }), { inputSchema: { required: ['id'] } });
    tool('catalogue', () => 'tea '.repeat(1000));
    tool('refuse', () => { throw new Error('Sold out') });`,
    '<form toolname="order" tooldescription="Order"><input name="name"><button>Send</button></form>',
  );

test("the inspector's evals file passes on the site that it came from, and fails once that has changed", async () => {
  const site = await startSite();
  const url = site.page(shop(1));
  const [server, browser] = await Promise.all([startServe([url]), launchChromium()]);
  onTestFinished(() => Promise.all([server.close(), browser.close()]).finally(site.close));
  const client = await server.connect();
  const calls = [
    ['cart_add', { id: 'mint' }],
    ['webmcp_read_page', {}],
    ['cart_add', {}],
    ['catalogue', {}],
    ['refuse', {}],
    ['cart_add', { id: { $gt: 1 } }],
    ['order', { name: 'Ann' }],
  ];
  for (const [name, input] of calls) await client.callTool({ name, arguments: input });

  const tab = await browser.newPage();
  const inspector = inspectorIn(tab);
  await tab.goto(server.inspectorLink);
  await inspector.show('Calls');
  await expect.poll(async () => (await inspector.texts('.timeline .badge')).length).toBe(calls.length);
  const file = await inspector.download('Export evals');
  expect((await inspector.texts('[role=status]')).join()).toContain('Exported 5 of 7 calls');
  expect(JSON.parse(file)[0].comment).toMatch(/webmcp_read_page.*invalid_input.*beginning of result 2/);

  expect(await runEvals(url, file)).toMatchObject({ code: 0, stderr: '' });
  const changed = await runEvals(site.page(shop(2)), file);
  expect([changed.code, changed.stdout]).toEqual([1, expect.stringContaining('cart.add gave another result')]);
});
