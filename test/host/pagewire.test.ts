import { expect, onTestFinished, test } from 'vitest';
import * as api from '../../dist/index.js';
import { CHROMIUM, OFFLINE_FLAGS } from '../support/chromium.js';
import { native, tool } from '../support/pages.js';
import { startSite } from '../support/site.js';

test('a program opens a page, lists its tools and calls one', async () => {
  const site = await startSite();
  const pagewire = api.createPagewire({ headless: true, browser: CHROMIUM, browserArgs: OFFLINE_FLAGS });
  onTestFinished(site.close);
  onTestFinished(pagewire.close);
  let changes = 0;
  pagewire.onChange(() => changes++);

  const page = await pagewire.open(
    site.page(`<title>Sums</title>${native(tool('sum', '({ a, b }) => ({ sum: a + b })'))}`),
  );
  expect(changes).toBeGreaterThan(0);
  expect(await pagewire.pages()).toEqual([{ ...page, title: 'Sums' }]);
  expect(await pagewire.tools()).toMatchObject([{ name: 'sum', description: 'About sum.', page: page.id }]);
  expect(await pagewire.call('sum', { a: 1, b: 2 })).toEqual({ status: 'completed', output: { sum: 3 } });

  await pagewire.closePage(page.id);
  await expect(pagewire.call('sum')).rejects.toBeInstanceOf(api.PagewireError);
  await expect(pagewire.tools(page.id)).rejects.toMatchObject({ code: 'unknown_page' });
});
