import { expect, test } from 'vitest';
import { native, tool } from '../support/pages.js';
import { useExtension } from './support.js';

const world = useExtension({ flags: ['--page-access'] });

test('a call that takes its tab off the allowed sites keeps the note of its dialog', async () => {
  const elsewhere = world.site.page('', world.site.otherSite);
  await world.visit(
    native(tool('pay', `() => { alert('Charged 5 euros'); location = '${elsewhere}'; return 'paid'; }`)),
  );
  const agent = await world.user.connect(['--page-access', 'act']);
  await agent.pages();
  // Dialogs are seen only once the debugger is attached.
  await agent.call('webmcp_read_page');
  expect(await agent.text('pay')).toMatch(
    /^paid\n.*Charged 5 euros.*has gone to a site that the person has not allowed/s,
  );
});
