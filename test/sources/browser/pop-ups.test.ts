import { expect, test, vi } from 'vitest';
import { MAX_POP_UPS_PER_PAGE } from '../../../src/sources/browser/pop-ups.js';
import { counted } from '../../automation/calls.js';
import { fill, sharedAgent } from '../../automation/steps.js';
import { native, tool } from '../../support/pages.js';
import { freePort } from '../../support/site.js';

await vi.hoisted(async () => (await import('../../support/limits.js')).setLimits({ MAX_POP_UPS_PER_PAGE: 4 }));

const port = await freePort();
const agent = sharedAgent([`--browser-arg=--remote-debugging-port=${port}`]);
/** By the browser's own count. */
async function tabCount() {
  const targets = await (await fetch(`http://127.0.0.1:${port}/json/list`)).json();
  return targets.filter(({ type }) => type === 'page').length;
}

const REFUSED = 'The page tried to open a new tab, and pagewire refused it';

test('pop-ups past the limit are refused and told of, whoever opens them, and no other tab is closed', async () => {
  const refused = counted(agent.site);
  const child = agent.site.page(
    `<input aria-label="Note">${native(tool('more', `() => void open('${refused.url}', '', 'noopener')`))}`,
  );
  const { page } = await agent.visit(
    `<input aria-label="Draft">${native(
      tool('child', `() => void open('${child}')`),
      tool('flood', `() => { self.timer = setInterval(() => open('about:blank'), 10); }`),
      tool('stop', '() => clearInterval(timer)'),
    )}`,
  );
  await agent.act(fill('Draft', 'first words'));
  await agent.call('child');
  await agent.act(fill('Note', 'second words'));

  let told = await agent.text('flood');
  const read = async (id) => agent.text('webmcp_read_page', { page: id });
  await expect.poll(async () => (told += await read(page)), { timeout: 50_000 }).toContain(REFUSED);
  expect(await read(page)).toContain('first words');
  await agent.call('stop');
  expect(await agent.text('more')).toContain(REFUSED);
  expect(await read(page + 1)).toContain('second words');
  const pages = await agent.pages();
  expect(pages).toHaveLength(2 + MAX_POP_UPS_PER_PAGE);
  await expect.poll(tabCount).toBe(pages.length);
  expect(refused.requests).toEqual([]);

  await agent.call('webmcp_close_page', { page: pages.at(-1).page });
  expect(await agent.text('more')).not.toContain(REFUSED);
  await expect.poll(() => refused.requests).toEqual(['GET']);
});
