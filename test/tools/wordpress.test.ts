import { expect, onTestFinished, test } from 'vitest';
import { agentOf, eventually, LOAD, PATIENCE, printedLink, scratchFolder } from '../apps/playground/support.js';
import { click, fill, plain, referenceOf, wait } from '../automation/steps.js';
import { connectMcp } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { takes, withSaving } from './saving.js';

const [folder, profile, playgroundProfile] = [scratchFolder(), scratchFolder(), scratchFolder()];

/** More in the toolbar, a namesake of what the tool clicks, and a banner in the editor. */
const CLUTTER = `<?php
add_action('admin_bar_menu', fn ($bar) => $bar->add_node(['id' => 'shop', 'title' => 'Shop', 'href' => '/']), 1);
add_action('wp_body_open', fn () => print '<aside><h2>Teas</h2><ul role=menu><li><a role=menuitem href=/>New</a></ul></aside>');
add_action('admin_footer', fn () => print '<p style="position: fixed; bottom: 0; left: 40%; z-index: 99999"><a href=/>Sponsored</a></p>');`;

async function startAgent() {
  const agent = withSaving(
    await connectMcp(['--site-tools', folder, '--profile', profile, '--page-access', 'act']),
    folder,
  );
  onTestFinished(agent.close);
  return agent;
}

test('a saved tool publishes a WordPress post after a restart, also when a plugin has changed the pages', async () => {
  const playground = await startServe(['--no-open', '--profile', playgroundProfile], { command: 'playground' });
  onTestFinished(playground.close);
  const first = await startAgent();
  async function shown(text) {
    await eventually(async () => plain(await first.read())).toContain(text);
    return first.read();
  }
  await first.open(printedLink(playground).replace('mcp=yes', 'mcp=no'));
  await shown('Howdy, admin');
  await eventually(first.read).not.toContain('progressbar');
  const [, siteId] = /site=(\w+)/.exec(await first.text('webmcp_list_pages'));
  const site = (agent) => Object.assign(agentOf(agent.client), { siteId });
  await site(first).call('save_in_browser');

  const steps = [wait('Howdy, admin')];
  async function take(text, control, step) {
    steps.push(step(referenceOf(await shown(text), control)));
    await first.act(steps.at(-1));
  }
  await take('Howdy, admin', 'menuitem "New"', click);
  await take('Add title', 'textbox "Add title"', (title) => fill(title, 'First'));
  await take('Add default block', 'button "Add default block"', click);
  await take('Empty block', 'textbox "Empty block', (block) => fill(block, 'Warm the pot.'));
  await take('Warm the pot.', 'button "Publish"', click);
  await take('Are you ready to publish?', 'button "Publish"\\]', click);
  await shown('is now live.');
  [steps[2].value, steps[4].value] = ['{{title}}', '{{text}}'];
  const url = `${playground.url}?site=${siteId}`;
  await first.save('publish_post', url, [...steps, wait('is now live.')], takes('title', 'text'));
  expect(first.stored('publish_post').steps[6].target).toBe('button "Publish" in "Editor publish"');
  await site(first).call('mkdir', { path: '/wordpress/wp-content/mu-plugins' });
  await site(first).call('write_file', { path: '/wordpress/wp-content/mu-plugins/clutter.php', contents: CLUTTER });
  await first.close();

  const second = await startAgent();
  await second.open(playground.url);
  const input = { title: 'Tea & biscuits', text: 'Milk comes last.' };
  expect(await second.text('publish_post', input, PATIENCE)).toContain('All 8 steps are done.');
  expect(await second.read()).toContain('Sponsored');
  const posts = `${LOAD} foreach (get_posts() as $post) echo "$post->post_title|" . trim(strip_tags($post->post_content)) . "\\n";`;
  expect(await site(second).php(posts)).toMatch(/^Tea &amp; biscuits\|Milk comes last\.\nFirst\|Warm the pot\.\n/);
});
