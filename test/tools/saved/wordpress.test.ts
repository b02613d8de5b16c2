// Page access and a saved tool in real WordPress, which is too slow to start for each of them.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import {
  agentOf,
  eventually,
  LOAD,
  LONG_TIMEOUT,
  PLAYGROUND_BROWSER_FLAGS,
  printedLink,
  scratchFolder,
} from '../../apps/playground/support.js';
import { click, fill, hover, plain, press, referenceOf, wait } from '../../automation/steps.js';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { takes, withSaving } from './support.js';

const [folder, profile, playgroundProfile] = [scratchFolder(), scratchFolder(), scratchFolder()];

/** More in the toolbar, a namesake of what the tool clicks, and a banner in the editor. */
const CLUTTER = `<?php
add_action('admin_bar_menu', fn ($bar) => $bar->add_node(['id' => 'shop', 'title' => 'Shop', 'href' => '/']), 1);
add_action('wp_body_open', fn () => print '<aside><h2>Teas</h2><ul role=menu><li><a role=menuitem href=/>New</a></ul></aside>');
add_action('admin_footer', fn () => print '<p style="position: fixed; bottom: 0; left: 40%; z-index: 99999"><a href=/>Sponsored</a></p>');`;

let playground;
let agent;
let siteId;

beforeAll(async () => {
  playground = await startServe(['--no-open', '--profile', playgroundProfile], { command: 'playground' });
});
afterAll(async () => {
  await agent?.close();
  await playground?.close();
});

async function restartAgent() {
  await agent?.close();
  const flags = ['--site-tools', folder, '--profile', profile, '--page-access', 'act'];
  agent = withSaving(await connectMcp(flags, { browserFlags: PLAYGROUND_BROWSER_FLAGS }), folder);
}

const site = () => Object.assign(agentOf(agent.client), { siteId });

/**
 * Gives the first reading that has the text. PHP in WebAssembly may take longer on a busy machine than one step waits,
 * and each reading of the editor takes CPU time from it.
 */
function shown(text) {
  const readingWithText = async () => {
    const reading = await agent.read();
    return plain(reading).includes(text) && reading;
  };
  return vi.waitUntil(readingWithText, { ...LONG_TIMEOUT, interval: 1000 });
}

test('a saved tool publishes a WordPress post after a restart, also when a plugin has changed the pages', async () => {
  await restartAgent();
  await agent.open(printedLink(playground).replace('mcp=yes', 'mcp=no'));
  await shown('Howdy, admin');
  await eventually(agent.read).not.toContain('progressbar');
  [, siteId] = /site=(\w+)/.exec(await agent.text('webmcp_list_pages'));
  await site().call('save_in_browser');

  const steps = [wait('Howdy, admin')];
  async function take(text, control, step) {
    steps.push(step(referenceOf(await shown(text), control)));
    await agent.act(steps.at(-1));
  }
  await take('Howdy, admin', 'menuitem "New"', click);
  await take('Add title', 'textbox "Add title"', (title) => fill(title, 'First'));
  await take('Add default block', 'button "Add default block"', click);
  await take('Empty block', 'textbox "Empty block', (block) => fill(block, 'Warm the pot.'));
  // These steps are not saved. Without a target, they go to the block that has the focus.
  const written = await agent.act(press('Enter'), fill(undefined, 'Pour gently.'));
  expect(plain(written)).toContain('[textbox "Block: Paragraph" value="Pour gently."]');
  await take('Warm the pot.', 'button "Publish"', click);
  await take('Are you ready to publish?', 'button "Publish"\\]', click);
  await shown('is now live.');
  // The editor has replaced its address without loading a page, and the shell's address field follows.
  await eventually(agent.read).toMatch(/textbox "Address" value="[^"]*post\.php\?post=\d+/);
  const published = await site().try('request', { url: '/first/', format: 'markdown' });
  expect(textOf(published)).toContain('# First');
  [steps[2].value, steps[4].value] = ['{{title}}', '{{text}}'];
  const url = `${playground.url}?site=${siteId}`;
  await agent.save('publish_post', url, [...steps, wait('is now live.')], takes('title', 'text'));
  expect(agent.stored('publish_post').steps[6].target).toBe('button "Publish" in "Editor publish"');
  await site().call('mkdir', { path: '/wordpress/wp-content/mu-plugins' });
  await site().call('write_file', { path: '/wordpress/wp-content/mu-plugins/clutter.php', contents: CLUTTER });

  await restartAgent();
  // Any page of the origin has the saved tool, and this one starts no other WordPress.
  await agent.open(`${playground.url}/healthz`);
  const input = { title: 'Tea & biscuits', text: 'Milk comes last.' };
  expect(await agent.text('publish_post', input, LONG_TIMEOUT)).toContain('All 8 steps are done.');
  expect(await agent.read()).toContain('Sponsored');
  const posts = `${LOAD} foreach (get_posts() as $post) echo "$post->post_title|" . trim(strip_tags($post->post_content)) . "\\n";`;
  expect(await site().php(posts)).toMatch(
    /^Tea &amp; biscuits\|Milk comes last\.\nFirst\|Warm the pot\.\s+Pour gently\.\n/,
  );
});

test('an agent logs out of WordPress and in again, and its answer does not repeat the password', async () => {
  await site().try('navigate', { path: '/wp-admin/tools.php' });
  await shown('Howdy, admin');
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
});
