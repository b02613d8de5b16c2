// What a plugin's developer and their agent do, in today's WordPress.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { imageSize } from 'image-size';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DEBUG_INPUTS, DEBUG_TOOLS } from '../../automation/calls.js';
import { connectMcp, runPagewire, textOf } from '../../support/pagewire.js';
import { freePort } from '../../support/site.js';
import { agentOf, cacheWithRuntime, LOAD, PLAYGROUND_BROWSER_FLAGS, scratchFolder } from './support.js';
import { canGetTodaysWordPress, todaysWordPress } from './todays-wordpress.js';

const folder = scratchFolder();
const [plugin, exports] = [join(folder, 'tea'), join(folder, 'exports')];
const MAIN = '/wordpress/wp-content/plugins/tea/tea.php';

const pluginWith = (teaOfTheDay) => `<?php
/* Plugin Name: Tea */
add_action('wp_body_open', function () { echo '<p>Tea of the day: ' . ${teaOfTheDay} . '</p>'; });
register_activation_hook(__FILE__, fn () => add_option('tea_activated_by', wp_get_current_user()->user_login));
add_action('wp_head', function () { ?><script>
  document.modelContext.registerTool({ name: 'tea_title', description: 'The title', execute: () => document.title });
</script><?php });
require __DIR__ . '/abilities.php';`;

const ABILITIES = `<?php
add_action('wp_abilities_api_categories_init', fn () => wp_register_ability_category('tea', ['label' => 'Tea', 'description' => 'Tea']));
add_action('wp_abilities_api_init', function () {
  $add = fn ($name, $more, $annotations = []) => wp_register_ability("tea/$name", $more + [
    'label' => ucfirst($name), 'description' => 'Tea &amp; "cake" </script>', 'category' => 'tea',
    'execute_callback' => fn ($input = null) => ['got' => $input],
    'permission_callback' => fn () => current_user_can('manage_options'),
    'meta' => ['show_in_rest' => true, 'annotations' => $annotations],
  ]);
  $cups = ['type' => 'object', 'properties' => ['cups' => ['type' => 'integer', 'required' => true]]];
  $add('brew', ['input_schema' => $cups], ['readonly' => true]);
  $add('spill', ['input_schema' => ['type' => 'string'], 'execute_callback' => fn ($what) => $what . $unset], ['destructive' => true, 'idempotent' => true]);
  $add('locked', ['permission_callback' => '__return_false']);
  $add('broken', ['execute_callback' => fn () => nope()]);
  $add('private', ['meta' => []]);
});`;

const edit = (path, contents) => writeFileSync(join(plugin, path), contents);

describe.runIf(canGetTodaysWordPress)("a mounted plugin, in today's WordPress and another PHP", () => {
  let mirror;
  let port;
  let mcp;
  let agent;

  beforeAll(async () => {
    const zip = todaysWordPress();
    mirror = createServer(({ url }, response) =>
      url === '/latest.zip' ? response.end(zip) : response.writeHead(404).end(),
    );
    await new Promise((listening) => mirror.listen(0, '127.0.0.1', listening));
    for (const name of ['.git', 'node_modules']) mkdirSync(join(plugin, name), { recursive: true });
    for (const name of ['.git/HEAD', 'node_modules/a.js', '../secret.txt']) edit(name, 'Left out');
    symlinkSync(join(folder, 'secret.txt'), join(plugin, 'outside.txt'));
    edit('tea.php', pluginWith('$tea'));
    edit('abilities.php', ABILITIES);
    port = `${await freePort()}`;
    const env = {
      PAGEWIRE_CACHE: await cacheWithRuntime(folder),
      PAGEWIRE_RELEASES: `http://127.0.0.1:${mirror.address().port}/`,
    };
    const own = ['--port', port, '--profile', join(folder, 'profile'), '--page-access', 'debug'];
    mcp = await connectMcp(['--playground', '--mount', plugin, '--exports', exports, '--php', '8.4', ...own], {
      env,
      browserFlags: PLAYGROUND_BROWSER_FLAGS,
    });
    agent = agentOf(mcp.client);
  });
  afterAll(async () => {
    mirror?.close();
    await mcp?.close();
  });

  const said = async (name, input = {}) => textOf(await agent.raw(name, input));

  test('an agent reads its warning, mends it on the disk, calls its tool and its ability, and exports it', async () => {
    const { wpVersion, phpVersion } = await agent.call('get_site_info');
    expect(Number.parseFloat(wpVersion)).toBeGreaterThanOrEqual(6.9);
    expect(phpVersion).toMatch(/^8\.4\./);
    expect(await agent.php(`${LOAD} echo get_option('tea_activated_by');`)).toBe('admin');

    const warning = { level: 'Warning', message: 'Undefined variable $tea', file: MAIN, line: 3 };
    expect(await agent.call('navigate', { path: '/' })).toEqual({ url: '/', phpErrors: [warning] });
    const { logs, next } = await agent.call('read_logs');
    expect(logs).toMatchObject([{ ...warning, request: 'GET /' }]);
    expect(await said('webmcp_read_console')).toContain(
      `[error] PHP Warning: Undefined variable $tea in ${MAIN} on line 3`,
    );

    edit('tea.php', pluginWith("'Sencha'"));
    expect(await agent.call('navigate', { path: '/' })).toEqual({ url: '/' });
    expect(await said('webmcp_read_page')).toContain('Tea of the day: Sencha');
    expect((await agent.call('read_logs', { after: next })).logs).toEqual([]);

    expect(await said('tea_title')).toBe('My WordPress Website');
    expect(await said('tea_brew', { cups: 2 })).toBe('{"got":{"cups":2}}');

    const path = join(exports, 'tea');
    expect(await agent.call('export', { plugin: 'tea' })).toEqual({ kind: 'plugin', path, files: 2 });
    expect(readdirSync(path)).toEqual(['abilities.php', 'tea.php']);
    expect(readFileSync(join(path, 'tea.php'), 'utf8')).toBe(pluginWith("'Sencha'"));
  });

  test('abilities come with their schemas and annotations, and keep their permission check', async () => {
    const tools = new Map((await mcp.tools()).map((tool) => [tool.name, tool]));
    expect(tools.get('tea_brew')).toMatchObject({
      title: 'Brew',
      description: expect.stringContaining('Tea &amp; "cake" </script>'),
      inputSchema: { properties: { cups: { type: 'integer' } }, required: ['cups'] },
      annotations: { readOnlyHint: true },
    });
    expect(tools.get('tea_spill').annotations).toMatchObject({ destructiveHint: true, idempotentHint: true });
    expect(tools.has('tea_private')).toBe(false);
    expect(await said('tea_spill', { input: 'Milk' })).toMatch(
      /^Milk\nPHP Warning: Undefined variable \$unset in .*abilities\.php/,
    );
    expect(await agent.raw('tea_locked', {})).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('not allowed') }],
    });
    expect(await said('tea_broken')).toMatch(/undefined function nope\(\) in \S+abilities\.php on line 14/);
    const hidden = await agent.call('request', {
      url: '/wp-json/pagewire/v1/run',
      method: 'POST',
      body: { name: 'tea/private' },
    });
    expect(hidden.httpStatusCode).toBe(404);
  });

  test('the agent works in the site, and sees a picture of it without the shell', async () => {
    const steps = [{ do: 'click', target: 'Sample Page' }];
    const arrived = await said('webmcp_act', { steps });
    expect(arrived).toMatch(/Now showing: .*path=\/sample-page\/.*# Sample Page/s);
    expect(arrived).not.toContain('Import zip');
    expect(await said('webmcp_act', { steps: [{ do: 'click', target: 'Delete Site 1' }] })).toContain(
      'Nothing on the page',
    );
    const [image] = (await agent.raw('webmcp_screenshot', {})).content;
    expect(imageSize(Buffer.from(image.data, 'base64')).width).toBe(980);
    expect(await said('webmcp_navigate', { to: 'back' })).toContain('Hello world!');
    expect(await agent.call('get_current_url')).toEqual({ url: '/' });
  });

  test("a phone can be emulated, and what would reach pagewire's own page says why it can't be done", async () => {
    expect(await said('webmcp_emulate', { device: 'phone', width: 375 })).toMatch(/375/);
    const [image] = (await agent.raw('webmcp_screenshot', {})).content;
    const { width } = imageSize(Buffer.from(image.data, 'base64'));
    expect(width).toBe(375);
    expect(await said('webmcp_emulate', { network: 'offline' })).toContain("can't emulate a network");
    await said('webmcp_emulate', { reset: true });
    for (const name of DEBUG_TOOLS)
      expect(await said(name, DEBUG_INPUTS[name])).toMatch(/^unavailable: .*playground_request/);
  });

  test('the request after an edit has it, also within the same second', async () => {
    const fetched = async (name) => (await agent.call('request', { url: `/wp-content/plugins/tea/${name}` })).text;
    for (const number of ['1', '2', '3']) {
      edit('now.php', `<?php echo ${number};`);
      edit('now.css', number);
      expect([await fetched('now.php'), await fetched('now.css')]).toEqual([number, number]);
    }
    for (const name of ['now.php', 'now.css']) rmSync(join(plugin, name));
    expect(await agent.call('list_files', { path: 'wp-content/plugins/tea' })).toEqual({
      files: ['abilities.php', 'tea.php'],
    });
  });

  test('nothing in the site changes the disk, or hides what the disk has', async () => {
    const onDisk = readFileSync(join(plugin, 'tea.php'), 'utf8');
    expect(await agent.failure('write_file', { path: MAIN, contents: '' })).toContain(`mounted from ${plugin}`);
    expect(await agent.failure('delete_directory', { path: 'wp-content', recursive: true })).toContain('mounted');
    await agent.call('execute_php', { code: '<?php nope();' });
    const code = `<?php file_put_contents('${MAIN}', ''); unlink('${MAIN}'); touch(dirname('${MAIN}') . '/own');`;
    expect((await agent.call('execute_php', { code })).errors).toContain('Permission denied');
    expect(await agent.call('read_file', { path: MAIN })).toEqual({ contents: onDisk });
    expect([readFileSync(join(plugin, 'tea.php'), 'utf8'), existsSync(join(plugin, 'own'))]).toEqual([onDisk, false]);
    expect((await agent.call('read_logs')).logs.at(-1).message).toContain('the changes to it are undone');
  });

  test('the commands export from the running playground, and import into it', async () => {
    const run = (...args) => runPagewire([...args, '--port', port]);
    const zip = join(folder, 'out', 'tea.zip');
    const exported = await run('export', join(folder, 'out'), '--plugin', 'tea', '--name', 'tea.zip');
    expect(exported).toMatchObject({ code: 0, stdout: `${zip}\n` });
    expect(Object.keys(unzipSync(readFileSync(zip)))).toContain('tea/tea.php');
    expect(await run('import', zip)).toMatchObject({ code: 1, stderr: expect.stringContaining('is mounted from') });

    const kettle = join(folder, 'kettle');
    mkdirSync(join(kettle, 'includes'), { recursive: true });
    writeFileSync(join(kettle, 'includes/wp-settings.php'), '');
    for (const [body, code] of [
      ['', 0],
      ['nope();', 1],
    ]) {
      writeFileSync(join(kettle, 'kettle.php'), `<?php /* Plugin Name: Kettle */ ${body}`);
      expect((await run('import', kettle)).code).toBe(code);
      expect(await agent.php(`${LOAD} echo (int) in_array('kettle/kettle.php', get_option('active_plugins'));`)).toBe(
        `${1 - code}`,
      );
    }

    const theme = join(folder, 'plain');
    mkdirSync(theme);
    writeFileSync(join(theme, 'style.css'), '/*\r\nTheme Name: Plain\r\n*/');
    writeFileSync(join(theme, 'index.php'), '<?php wp_head(); ?>A plain theme');
    expect(await run('import', theme)).toMatchObject({ code: 0, stdout: `${(await agent.sites())[0].siteId}\n` });
    expect((await agent.call('request', { url: '/', format: 'markdown' })).text).toContain('A plain theme');
    const nobody = await runPagewire(['export', folder, '--port', `${await freePort()}`]);
    expect(nobody).toMatchObject({ code: 3, stderr: expect.stringContaining('No playground runs on port') });
  });

  test('as an ordinary plugin, the one file serves its own script and offers abilities only after a login', async () => {
    const contents = readFileSync('dist/playground/pagewire-webmcp.php', 'utf8');
    await agent.call('write_file', { path: 'wp-content/plugins/pagewire-webmcp.php', contents });
    await agent.php(`${LOAD} update_option('active_plugins', ['pagewire-webmcp.php', 'tea/tea.php']);
      foreach (['webmcp', 'login'] as $name) unlink("/internal/shared/mu-plugins/pagewire-$name.php");`);
    const { text } = await agent.call('request', { url: '/', headers: { Cookie: '' } });
    expect(/<script[^>]*pagewire-webmcp[^>]*>/.exec(text)[0]).toMatch(
      /^(?!.*abilities).*index\.php\?pagewire-webmcp=\w{32}/,
    );
    await agent.call('navigate', { path: '/' });
    expect(await said('tea_brew', { cups: 3 })).toBe('{"got":{"cups":3}}');
  });
});
