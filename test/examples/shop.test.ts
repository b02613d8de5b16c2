import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/serve-shop.mjs';
import { chatTests } from '../apps/chat/chat.js';
import { scriptModel } from '../support/model.js';

const { site, visit } = await chatTests({ defaultViewport: { width: 1200, height: 800 } });

test('two teas need a yes, and stay in the cart over a reload until they are ordered', async () => {
  const calls = [{ name: 'add_to_cart', args: { id: 'sencha', quantity: 2 } }];
  const model = scriptModel(site, 'openai', [{ calls }, 'They are in your cart.']);
  const shop = await startShop({ endpoint: '/model', provider: 'openai' });
  onTestFinished(shop.close);
  shop.app.post('/model', async ({ req }) =>
    fetch(site.origin + model.path, { method: 'POST', body: await req.text() }),
  );
  const { page, type, click, texts } = await visit(shop.url);
  const total = () => page.$eval('#total', ({ textContent }) => textContent);
  await page.waitForSelector('pagewire-chat[endpoint]');
  await page.$eval('pagewire-chat', (chat) => chat.setAttribute('model', 'm'));
  await click('launcher');
  await type('Two sencha, please');
  await expect.poll(() => texts('call-state')).toEqual(['Needs your approval']);
  expect(await total()).toBe('Nothing here yet.');
  await page.locator('pagewire-chat >>> [part~=allow]:not([aria-disabled=true])').click();
  await expect.poll(total).toBe('Total: €15.00');
  await expect.poll(() => model.requests.length).toBe(2);

  await page.reload();
  expect(await total()).toBe('Total: €15.00');
  await page.type('[name=name]', 'Ann');
  await page.type('[name=address]', '1 Elm Road\n');
  await page.reload();
  expect(await total()).toBe('Nothing here yet.');

  await page.evaluate(() => sessionStorage.setItem('cart.v1', '[["withdrawn",1],["mint",2]]'));
  await page.reload();
  expect(await total()).toBe('Total: €9.00');
});
