import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { textOf } from '../../support/pagewire.js';
import { freePort, startSite } from '../../support/site.js';
import {
  cacheWithRuntime,
  eventually,
  LOAD,
  launchUserBrowser,
  scratchFolder,
  shellIn,
  startPlayground,
} from './support.js';

const folder = scratchFolder();
const [plugin, theme] = [join(folder, 'my thé'), join(folder, 'plain')];
const MAIN = '/wordpress/wp-content/plugins/my thé/main.php';
const saying = (words) => `<?php /* Plugin Name: Tea */ add_action('wp_head', fn () => print ${words});`;
let port;
let env;
let mirror;
let playground;
let agent;
let browser;
let shell;
/** A second site, whose pages have only been looked at. */
let lookedAt;

/** As editors save: a new file takes the place of the old one. */
function save(contents) {
  writeFileSync(join(folder, 'saving'), contents);
  renameSync(join(folder, 'saving'), join(plugin, 'main.php'));
}

async function restart(...flags) {
  await playground?.close();
  playground = await startPlayground(['--no-open', '--port', port, ...flags], { env });
  agent = playground.agent;
}

const front = async () => (await agent.call('request', { url: '/', format: 'markdown' })).text;

beforeAll(async () => {
  for (const each of [plugin, theme]) mkdirSync(each);
  save(saying('('));
  writeFileSync(join(theme, 'style.css'), '/* Theme Name: Plain */');
  writeFileSync(join(theme, 'index.php'), '<body>Plain <?php wp_head();');
  mirror = await startSite();
  [port, env] = [
    await freePort(),
    { PAGEWIRE_CACHE: await cacheWithRuntime(folder), PAGEWIRE_RELEASES: mirror.origin },
  ];
  // The first needs the second.
  const needs = ['needy', 'base'].map((name) => join(folder, name));
  for (const [index, header] of ['Requires Plugins: base', ''].entries()) {
    mkdirSync(needs[index]);
    writeFileSync(join(needs[index], 'a.php'), `<?php /* Plugin Name: P${index}\n${header} */`);
  }
  await restart(...[plugin, theme, ...needs].flatMap((each) => ['--mount', each]));
  browser = await launchUserBrowser();
  const page = await browser.newPage();
  page.on('dialog', (dialog) => dialog.accept());
  shell = shellIn(page);
  await page.goto(playground.link);
  await agent.useFirstSite();
});
afterAll(async () => {
  mirror?.close();
  await browser?.close();
  await playground?.close();
});

test("where today's release can't be had, everybody is told", async () => {
  for (const told of [playground.output.stderr, await shell.notices(), (await agent.call('list_sites')).message])
    expect(told).toMatch(/could not be downloaded \(the server answered 404\).*packaged WordPress 6\.5\.5/);
});

test('a theme is active, and a plugin that was broken at the start is as soon as it is mended', async () => {
  expect((await agent.call('list_sites')).message).toMatch(
    /"my thé" could not be activated.*Parse error.*main\.php on line 1/,
  );
  expect(await front()).toBe('Plain');
  expect(await agent.php(`${LOAD} echo implode(' ', get_option('active_plugins'));`)).toBe('base/a.php needy/a.php');
  save(saying('"Green"'));
  expect(await front()).toBe('Plain Green');
  await eventually(shell.notices).not.toContain('could not be activated');
});

test('a plugin that warns as it loads breaks neither the login, nor redirects, nor JSON', async () => {
  save(saying('"Green"').replace('add_action', 'echo $early; add_action'));
  const phpErrors = [{ message: 'Undefined variable $early', file: MAIN }];
  const { siteId, ...created } = await agent.call('create_site');
  lookedAt = siteId;
  expect(created).toMatchObject({ phpErrors });
  expect(await agent.call('navigate', { siteId, path: '/?p=1' })).toMatchObject({ url: '/hello-world/', phpErrors });
  expect(await agent.call('navigate', { siteId, path: '/wp-admin/tools.php' })).toMatchObject({
    url: '/wp-admin/tools.php',
  });
  const answer = await agent.call('request', { siteId, url: '/wp-json/wp/v2/users/me?_fields=name' });
  expect(answer).toMatchObject({ text: '{"name":"admin"}', phpErrors });
  save(saying('"Green"'));
});

test('a main file that is renamed stays active, and what a plugin stores at a mere look counts as work', async () => {
  const siteId = lookedAt ?? (await agent.call('create_site')).siteId;
  const label = () => shell.textIn('.site.here small');
  await agent.call('navigate', { siteId, path: '/' });
  expect(await label()).toBe('Temporary');
  renameSync(join(plugin, 'main.php'), join(plugin, 'other.php'));
  await agent.call('file_exists', { siteId, path: MAIN });
  writeFileSync(join(plugin, 'other.php'), saying("add_option('visited', 1)"));
  expect((await agent.call('request', { siteId, url: '/', format: 'markdown' })).text).toBe('Plain 1');
  await eventually(label).toBe('Temporary, with changes');
  rmSync(join(plugin, 'other.php'));
  save(saying('"Green"'));
  await agent.call('navigate', { path: '/' });
});

test('a folder that has gone is an error, and never old code', async () => {
  renameSync(plugin, `${plugin}-away`);
  expect(await agent.failure('request', { url: '/' })).toMatch(/--mount .*my thé can't be used.*no such file/);
  renameSync(`${plugin}-away`, plugin);
  expect(await front()).toBe('Plain Green');
});

test('a saved site follows the folder after a restart, and keeps what PHP has put there', async () => {
  writeFileSync(join(plugin, 'old.txt'), '');
  await agent.php(`<?php touch(dirname('${MAIN}') . '/own.txt');`);
  await agent.call('save_in_browser');
  rmSync(join(plugin, 'old.txt'));
  save(saying('"Black"'));
  const { siteId } = agent;
  await restart('--mount', plugin);
  await (await browser.pages()).at(-1).reload();
  await agent.useFirstSite();
  expect([agent.siteId, (await agent.call('get_site_info')).mounts]).toEqual([
    siteId,
    [{ folder: plugin, path: dirname(MAIN) }],
  ]);
  expect(await front()).toBe('Plain Black');
  expect((await agent.call('list_files', { path: dirname(MAIN) })).files).toEqual(['main.php', 'own.txt']);
});

test('with another folder of that name it has its last copy, and an edit to that is not lost to a later mount', async () => {
  const namesake = join(folder, 'other', 'my thé');
  mkdirSync(namesake, { recursive: true });
  writeFileSync(join(namesake, 'main.php'), saying('"Of another project"'));
  await restart('--mount', namesake);
  await eventually(shell.notices).toContain(`does not follow ${namesake}`);
  // The agent hears of it once, whichever tool it calls first.
  const ask = async () => textOf(await agent.raw('playground_file_exists', { path: MAIN }));
  expect([await ask(), await ask()]).toEqual([expect.stringContaining(`${plugin} is not mounted`), '{"exists":true}']);
  expect(await front()).toBe('Plain Black');
  await agent.call('write_file', { path: MAIN, contents: saying('"Own"') });
  await restart('--mount', plugin);
  await agent.useFirstSite();
  expect([await front(), await agent.php(`${LOAD} echo get_stylesheet();`)]).toEqual(['Plain Own', 'plain']);
});
