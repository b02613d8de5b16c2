import { expect, test } from 'vitest';
import { counted } from '../../automation/calls.js';
import { click } from '../../automation/steps.js';
import { sharedSaver } from './support.js';

const agent = sharedSaver(['--page-access', 'act', '--allow-site', 'localhost']);

test('with --allow-site, the reload of a start page sends no form again without a yes', async () => {
  const { url, requests } = counted(agent.site, '<form method="post"><button>Order</button></form>');
  await agent.open(url);
  await agent.act(click('Order'));
  // Only the fragment differs, so the tool has to reload the page.
  await agent.save('look', `${url}#top`, []);
  expect(await agent.fail('look')).toContain('would send again');
  expect(requests).toEqual(['GET', 'POST']);
});
