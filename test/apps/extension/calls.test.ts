import { expect, test } from 'vitest';
import { native, script, tool } from '../../support/pages.js';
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

test("a page's fetch is its own again after a call, and a failure that it does not handle is still reported", async () => {
  const watching = script(`const own = [fetch, XMLHttpRequest.prototype.send];
    const isOwn = () => own[0] === fetch && own[1] === XMLHttpRequest.prototype.send;
    onunhandledrejection = () => (document.title = 'reported');`);
  const page = await world.visit(watching + native(tool('fail', `() => { fetch('no-scheme:'); return isOwn(); }`)));
  const agent = await world.user.connect();
  await agent.pages();
  expect(await agent.said('fail')).toBe('false');
  await expect.poll(() => page.evaluate('[document.title, isOwn()]')).toEqual(['reported', true]);
});

test("a dialog's note outlasts a call that runs out of time", async () => {
  await world.visit(native(tool('hang', `() => new Promise(() => alert('Charged 5 euros'))`)));
  const agent = await world.user.connect(['--page-access', 'act', '--timeout', '2']);
  await agent.pages();
  await agent.call('webmcp_read_page');
  expect(await agent.text('hang')).toMatch(/^outcome_unknown: .*Charged 5 euros/s);
});
