import { expect, onTestFinished, test } from 'vitest';
import { sleep } from '../../src/util/waiting.js';
import { eventually, LOAD, printedLink, scratchFolder } from '../apps/playground/support.js';
import { connectMcp } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { click, fill, hover, plain, press, referenceOf, wait, withPageAccess } from './steps.js';

const profile = scratchFolder();

test('an agent logs in to WordPress, and publishes a post in the block editor', async () => {
  const playground = await startServe(['--no-open', '--profile', profile], { command: 'playground' });
  onTestFinished(playground.close);
  const agent = withPageAccess(await connectMcp());
  onTestFinished(agent.close);
  // PHP in WebAssembly may take longer on a busy machine than one step waits.
  const shown = (text) => eventually(async () => plain(await agent.read())).toContain(text);
  await agent.open(printedLink(playground).replace('mcp=yes', 'mcp=no'));
  await shown('Howdy, admin');
  await eventually(agent.read).not.toContain('progressbar');
  await agent.act(hover('Howdy, admin'), click('Log Out'));
  await shown('You are now logged out.');
  // The login screen selects its first field by a timer, which would cut into the typing.
  await sleep(1000);

  const login = await agent.act(
    fill('Username or Email Address', 'admin'),
    fill('Password', 'password'),
    click('Log In'),
  );
  expect(login).not.toContain('"password"');
  await shown('# Dashboard');
  await agent.act(click('Add New Post'));
  await shown('[textbox "Add title"]');

  const written = await agent.act(
    fill('Add title', 'Tea & biscuits'),
    click('Add default block'),
    fill(undefined, 'Warm the pot first.'),
    press('Enter'),
    fill(undefined, 'Milk comes last.'),
  );
  expect(plain(written)).toContain('[textbox "Block: Paragraph" value="Milk comes last."]');
  const panel = await agent.act(click('Publish'), wait('Are you ready to publish?'));
  await agent.act(click(referenceOf(panel, 'button "Publish"\\]')));
  await shown('is now live.');

  const code = `${LOAD} [$post] = get_posts(); echo "$post->post_status|$post->post_title|" . strip_tags($post->post_content);`;
  const { text } = JSON.parse(
    await agent.said('playground_execute_php', {
      code,
      siteId: /site=(\w+)/.exec(await agent.text('webmcp_list_pages'))[1],
    }),
  );
  expect(text).toMatch(/^publish\|Tea &amp; biscuits\|\s*Warm the pot first\.\s+Milk comes last\.\s*$/);
});
