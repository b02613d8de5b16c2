import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ensureRuntime } from '../../../src/sources/playground/set-up.js';
import { BROWSER_FLAGS, connectMcp, runPagewire, textOf } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { cacheWithRuntime, eventually, LOAD, scratchFolder, startPlayground } from './support.js';

const folder = scratchFolder();
const run = (args, env) =>
  runPagewire(['playground', '--port', '0', ...BROWSER_FLAGS, ...args], { env: { ...process.env, ...env } });

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

/** A zip as wordpress.org gives it out: every static file, and no configuration or database. */
async function fullRelease() {
  const runtime = await ensureRuntime({ report() {} });
  const assets = join(runtime, 'wp-6.5');
  const files = unzipSync(readFileSync(join(runtime, 'wordpress.zip')));
  for (const path of readdirSync(assets, { recursive: true }))
    if (statSync(join(assets, path)).isFile()) files[path] = readFileSync(join(assets, path));
  const version = 'wp-includes/version.php';
  files[version] = strToU8(Buffer.from(files[version]).toString().replace("'6.5.5'", "'6.5.99'"));
  const kept = Object.entries(files).filter(
    ([path]) => !/^(wp-config\.php|wp-content\/database|wordpress-)/.test(path),
  );
  return zipSync(Object.fromEntries(kept.map(([path, bytes]) => [`wordpress/${path}`, bytes])), { level: 0 });
}

describe('with --wordpress and --blueprint', () => {
  let site;
  let playground;
  let agent;

  beforeAll(async () => {
    site = await startSite();
    const zip = await fullRelease();
    const blueprint = {
      landingPage: '/wp-admin/tools.php',
      preferredVersions: { php: '8.3.1', wp: 'latest' },
      constants: { TEA: 'mint' },
      steps: [
        { step: 'setSiteOptions', options: { blogname: 'From a Blueprint' } },
        { step: 'activatePlugin', pluginPath: 'hello.php' },
        { step: 'runPHP', code: '<?php nope();' },
      ],
    };
    const url = site.page((_, response) => response.end(zip), site.otherSite);
    playground = await startPlayground(['--wordpress', url, '--blueprint', file('b.json', JSON.stringify(blueprint))], {
      env: { PAGEWIRE_CACHE: await cacheWithRuntime(folder) },
    });
    agent = playground.agent;
    await agent.useFirstSite();
  });
  afterAll(async () => {
    site?.close();
    await playground?.close();
  });

  test('that release is installed, with its own static files', async () => {
    expect(await agent.call('get_site_info')).toMatchObject({ wpVersion: '6.5.99', url: '/wp-admin/tools.php' });
    expect(await agent.call('file_exists', { path: 'wp-includes/js/jquery/jquery.js' })).toEqual({ exists: true });
    const { text } = await agent.call('request', { url: '/wp-json/wp/v2/users/me?_fields=name' });
    expect(text).toBe('{"name":"admin"}');
  });

  test('the steps are run, and the one that fails is named', async () => {
    expect(playground.output.stderr).toContain('preferredVersions.wp "latest" is refused: --wordpress');
    expect(playground.output.stderr).toMatch(/The Blueprint failed.*step #4/);
    expect((await agent.call('list_sites')).message).toContain('undefined function nope()');
    await agent.failure('execute_php', { code: "<?php for (;;) echo str_repeat('x', 1 << 20);" });
    const code = `${LOAD} echo get_bloginfo('name'), ', ', TEA, ', ', get_option('active_plugins')[0];`;
    expect(await agent.php(code)).toBe('From a Blueprint, mint, hello.php');
  });

  test('the shipped plugin works as an ordinary one, and its script comes first', async () => {
    const contents = readFileSync('dist/playground/pagewire-webmcp.php', 'utf8');
    await agent.call('write_file', { path: 'wp-content/plugins/pagewire-webmcp.php', contents });
    await agent.php("<?php unlink('/internal/shared/mu-plugins/pagewire-webmcp.php');");
    const firstScript = async (url) => /<script[^>]*>/.exec((await agent.call('request', { url })).text)[0];
    expect(await firstScript('/')).not.toContain('pagewire-webmcp');
    await agent.php(`${LOAD} update_option('active_plugins', ['pagewire-webmcp.php']);`);
    expect(await firstScript('/')).toContain('pagewire-webmcp');
    expect((await agent.call('request', { url: '/wp-admin/tools.php' })).text).toContain('id="pagewire-webmcp"');
    expect((await agent.call('request', { url: '/wp-login.php' })).text).not.toContain('pagewire-webmcp');
  });

  test('a taken port is named', async () => {
    const { code, stderr } = await run(['--port', new URL(playground.url).port]);
    expect([code, stderr]).toEqual([3, expect.stringContaining('--port')]);
  });
});

test.each([
  ['--blueprint', () => join(folder, 'missing.json'), 'no such file'],
  ['--blueprint', () => file('list.json', '[]'), 'not a JSON object'],
  ['--wordpress', () => file('text.zip', 'Some text, and more than a few bytes of it.'), 'not a zip'],
])('a bad %s is refused with the reason', async (flag, value, reason) => {
  const { code, stdout, stderr } = await run([flag, value()]);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(new RegExp(`${flag} .*${reason}`));
});

test.skipIf(process.platform !== 'linux')("without --headless, the link goes to the person's browser", async () => {
  const opened = join(folder, 'opened');
  writeFileSync(join(folder, 'xdg-open'), `#!/bin/sh\necho "$1" > '${opened}'`, { mode: 0o755 });
  const playground = await startPlayground([], { browserFlags: [], env: { PATH: folder } });
  onTestFinished(playground.close);
  await eventually(() => readFileSync(opened, 'utf8')).toContain(`${playground.bookmark}&code=`);
  // Other users can read a command line.
  expect(readFileSync(opened, 'utf8')).not.toContain(new URL(playground.link).searchParams.get('token'));
});

describe('a set-up that fails', () => {
  const env = { PAGEWIRE_CACHE: join(folder, 'empty'), PATH: folder };

  test('says what it needs, and leaves nothing behind', async () => {
    const { code, stderr } = await run([], env);
    expect([code, stderr]).toEqual([3, expect.stringMatching(/\[1\/3\].*needs npm on the PATH/s)]);
    expect(readdirSync(env.PAGEWIRE_CACHE)).toEqual([]);
  });

  test("reaches the agent as a call's error", async () => {
    const mcp = await connectMcp(['--playground', '--port', '0'], { env });
    expect(textOf(await mcp.call('playground_list_sites'))).toContain('needs npm on the PATH');
    await mcp.close();
  });
});

test('nothing that is GPL is shipped or depended on', () => {
  expect(readFileSync('dist/THIRD-PARTY-LICENSES.txt', 'utf8')).not.toMatch(/^\S+ \S+ \(.*GPL.*\)$/m);
  expect(readFileSync('package-lock.json', 'utf8')).not.toMatch(/@php-wasm|@wp-playground/);
});
