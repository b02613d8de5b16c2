import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { freePort } from '../../support/site.js';
import {
  activate,
  agentOf,
  eventually,
  LOAD,
  NAME_PLUGIN,
  PLAYGROUND_BROWSER_FLAGS,
  scratchFolder,
} from './support.js';

const profile = scratchFolder();
let port;
let mcp;
let agent;

async function start() {
  const connected = await connectMcp(['--playground', '--port', port, '--profile', profile], {
    browserFlags: PLAYGROUND_BROWSER_FLAGS,
  });
  return [connected, agentOf(connected.client)];
}

beforeAll(async () => {
  port = await freePort();
  [mcp, agent] = await start();
});
afterAll(() => mcp?.close());

const go = (path) => agent.call('navigate', { path });
const siteName = async (caller = agent) => textOf(await caller.raw('site_name', {}));

test('an agent writes a plugin, calls its tool, and calls it again after a restart', async () => {
  expect(await mcp.names()).toContain('playground_execute_php');
  await agent.useFirstSite();
  const { siteId } = agent;
  await activate(agent, 'site-name.php', NAME_PLUGIN);
  await go('/');
  await eventually(agent.pluginTools).toEqual(['site_name']);
  expect(await siteName()).toBe('My WordPress Website');

  await agent.call('save_in_browser');
  await agent.php(`${LOAD} update_option('blogname', 'Changed after saving');`);
  await mcp.close();
  [mcp, agent] = await start();
  agent.siteId = siteId;
  expect(await agent.sites()).toMatchObject([{ storage: 'temporary' }, { siteId, storage: 'opfs', isActive: false }]);
  await go('/');
  await eventually(agent.pluginTools).toEqual(['site_name']);
  expect(await siteName()).toBe('Changed after saving');
});

test.each([
  ['/wp-admin/admin-ajax.php', 400],
  ['/wp-json/wp/v2/types/post', undefined],
  ['/wp-includes/images/w-logo-blue.png', undefined],
  ['/wp-login.php', undefined],
])('the list empties on %s, and comes back', async (path, httpStatusCode) => {
  expect(await go(path)).toEqual({ url: path, httpStatusCode });
  await eventually(agent.pluginTools).toEqual([]);
  await go('/sample-page/');
  await eventually(agent.pluginTools).toEqual(['site_name']);
});

test('late tools and the navigator alias work, and playground_ names are not to be had', async () => {
  const script = `
    const tool = (name, execute) => ({ name, description: name, execute });
    navigator.modelContext.registerTool(tool('aliased', () => {
      document.modelContext.registerTool(tool('late', () => { throw new Error('Out of tea'); }));
      return document.title;
    }));
    for (const name of ['playground_execute_php', 'playground_other'])
      document.modelContext.registerTool(tool(name, () => 'taken'));`;
  await activate(
    agent,
    'more.php',
    `<?php /* Plugin Name: More */ add_action('admin_head', function () { ?><script>${script}</script><?php });`,
  );
  await go('/wp-admin/tools.php');
  await eventually(agent.pluginTools).toEqual(['aliased', 'site_name']);
  expect(textOf(await agent.raw('aliased', {}))).toContain('Tools ‹ Changed after saving');
  await eventually(agent.pluginTools).toEqual(['aliased', 'late', 'site_name']);
  expect(await agent.raw('late', {})).toMatchObject({ isError: true });
  expect(await mcp.names()).not.toContain('playground_other');
  expect(await agent.php('<?php echo "ours";')).toBe('ours');
});

test('the list follows the site that is shown', async () => {
  const other = (await agent.sites()).find(({ siteId }) => siteId !== agent.siteId);
  await agent.call('navigate', { siteId: other.siteId, path: '/sample-page/' });
  await eventually(agent.pluginTools).toEqual([]);
  await go('/');
  await eventually(agent.pluginTools).toEqual(['site_name']);
});

test('a second agent on the port shares the sites, and goes on when the first has gone', async () => {
  const [first, { siteId }] = [mcp, agent];
  [mcp, agent] = await start();
  agent.siteId = siteId;
  await eventually(agent.pluginTools).toEqual(['site_name']);
  expect(await siteName()).toBe('Changed after saving');
  await first.close();
  expect(await agent.php(`${LOAD} echo get_bloginfo('name');`)).toBe('Changed after saving');
});
