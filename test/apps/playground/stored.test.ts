// fixtures/format-1.zip has a saved site and its export, as the release at commit 0d84a3c wrote them. A file that was
// byte for byte that of the packaged WordPress is only named there, since the project holds no GPL code.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ensureRuntime } from '../../../src/sources/playground/set-up.js';
import { runPagewire, textOf } from '../../support/pagewire.js';
import { canMakeSmallDisk, smallDisk } from '../../support/small-disk.js';
import {
  eventually,
  LOAD,
  LONG_TIMEOUT,
  launchUserBrowser,
  scratchFolder,
  shellIn,
  startPlayground,
} from './support.js';

const folder = scratchFolder();
const fixture = unzipSync(readFileSync('test/apps/playground/fixtures/format-1.zip'));
const { saved, exported } = JSON.parse(strFromU8(fixture['index.json']));
let packaged;
let playground;
let agent;
let browser;
let page;
let session;

/** Room for one site. The browser goes by the room that it last saw, so this is set before anything is stored. */
const QUOTA = 32_000_000;
const setQuota = (quotaSize) => session.send('Storage.overrideQuotaForOrigin', { origin: playground.url, quotaSize });

const bytesOf = (kind, path, own) => (kind === 'own' ? fixture[own] : packaged[path.replace(/^\/?wordpress\//, '')]);

beforeAll(async () => {
  packaged = unzipSync(readFileSync(join(await ensureRuntime({ report() {} }), 'wordpress.zip')));
  playground = await startPlayground(['--no-open', '--exports', folder]);
  agent = playground.agent;
  browser = await launchUserBrowser({ defaultViewport: { width: 1280, height: 800 }, protocolTimeout: 300_000 });
  page = await browser.newPage();
  page.setDefaultTimeout(LONG_TIMEOUT.timeout);
  await page.goto(`${playground.url}/healthz`);
  session = await page.createCDPSession();
  await setQuota(QUOTA);
  const files = Object.entries(saved.files).map(([path, kind]) =>
    ['own', 'packaged'].includes(kind)
      ? [path, [Buffer.from(bytesOf(kind, path, `saved${path}`)).toString('base64')]]
      : [path, kind],
  );
  await page.evaluate(
    async ({ version, record }, files) => {
      const opening = indexedDB.open('pagewire-playground', version);
      opening.onupgradeneeded = ({ target: { result } }) => {
        result.createObjectStore('sites', { keyPath: 'id' }).put(record);
        const store = result.createObjectStore('files');
        for (const [path, entry] of files)
          store.put(Array.isArray(entry) ? Uint8Array.fromBase64(entry[0]) : entry, [record.id, path]);
      };
      await new Promise((onsuccess) => Object.assign(opening, { onsuccess }));
    },
    saved,
    files,
  );
  await page.goto(`${playground.link}&site=${saved.record.id}`);
  await agent.useFirstSite();
});
afterAll(async () => {
  await browser?.close();
  await playground?.close();
});

const command = (...args) => runPagewire([...args, '--port', new URL(playground.url).port]);

async function reload() {
  await page.reload();
  await eventually(shellIn(page).siteText).toContain('Thé & Co');
  await eventually(agent.sites).not.toEqual([]);
}

/** What has been given a time and a mode, by its path in wp-content. */
const STAMPED = {
  'own/closed/url.txt': [1_000_000_001, 0o400],
  'own/closed': [1_100_000_001, 0o500],
  'own/run.sh': [1_200_000_001, 0o750],
  own: [1_300_000_001, 0o755],
};
const statsOf = async (paths) =>
  JSON.parse(
    await agent.php(`<?php chdir('wp-content');
      echo json_encode(array_map(fn ($path) => [filemtime($path), fileperms($path) & 0777], ${JSON.stringify(paths)}));`),
  );

async function expectWhole(paths) {
  const { text, phpErrors } = await agent.call('request', { url: '/sencha/', format: 'markdown' });
  expect([text, phpErrors]).toEqual([expect.stringMatching(/Thé & Co.*Brewed by the plugin/s), undefined]);
  const code = `${LOAD} echo json_encode([get_option('teapot')['cups'], bin2hex(file_get_contents('link')), is_link('link'),
    file_exists('readme.html'), array_values(array_filter(json_decode('${JSON.stringify(paths)}'), fn ($path) => !file_exists($path)))]);`;
  const allBytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex');
  expect(JSON.parse(await agent.php(code))).toEqual([2, allBytes, true, false, []]);
}

test('a saved site of format 1 opens whole', async () => {
  expect(await agent.sites()).toMatchObject([{ siteId: saved.record.id, name: 'Tea shop', storage: 'opfs' }]);
  await expectWhole(Object.keys(saved.files));
});

test('it becomes one of format 2, whose files and folders keep their times and modes', async () => {
  const stamps = Object.entries(STAMPED).map(
    ([path, [time, mode]]) => `touch('${path}', ${time}); chmod('${path}', ${mode});`,
  );
  await agent.php(
    `<?php chdir('wp-content'); mkdir('own/closed', 0777, true); touch('own/run.sh'); touch('own/closed/url.txt');`,
  );
  await agent.php(`<?php chdir('wp-content'); ${stamps.join(' ')}`);
  const paths = [...Object.keys(STAMPED), '../wp-load.php', '../wp-config.php', 'themes'];
  const before = await statsOf(paths);
  expect(before.slice(0, 4)).toEqual(Object.values(STAMPED));
  await reload();
  expect(await statsOf(paths)).toEqual(before);
  await expectWhole(Object.keys(saved.files));
  const formats = await page.evaluate(async () => {
    const settled = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await settled(indexedDB.open('pagewire-playground'));
    return (await settled(database.transaction('sites').objectStore('sites').getAll())).map(({ format }) => format);
  });
  expect(formats).toEqual([2]);
});

test("while the browser's storage is full, the site goes on and says so, and is stored once there is room", async () => {
  onTestFinished(() => setQuota());
  const code = `<?php file_put_contents('/tmp/large', random_bytes(${QUOTA})); echo md5_file('/tmp/large');`;
  const written = await agent.try('execute_php', { code });
  expect(textOf(written)).toMatch(/did not store "Tea shop" \(its storage is full\)/);
  expect(await agent.failure('save_in_browser')).toContain('free some disk space');
  await setQuota();
  await agent.call('save_in_browser');
  await reload();
  expect(await agent.php("<?php echo md5_file('/tmp/large'); unlink('/tmp/large');")).toBe(
    JSON.parse(written.content[0].text).text,
  );
});

describe('a plugin', () => {
  const BUILT_AT = new Date(2020, 1, 2);
  const zipOf = (version) =>
    zipSync(
      { 'cup/cup.php': strToU8(`<?php /* Plugin Name: Cup */ const CUP = ${version};`) },
      { level: 0, mtime: BUILT_AT },
    );
  const installed = () => agent.php(`${LOAD} echo CUP, ' ', filemtime(WP_PLUGIN_DIR . '/cup/cup.php');`);
  const named = (version) => `${version} ${BUILT_AT / 1000}`;

  test('is replaced by one whose files have the same times', async () => {
    for (const version of [1, 2]) {
      writeFileSync(join(folder, 'cup.zip'), zipOf(version));
      await agent.call('import', { name: 'cup.zip' });
      expect(await installed()).toBe(named(version));
    }
  });

  test('and the sites stay as they are when a zip is damaged, whichever way it comes', async () => {
    const flipped = (zip, text) =>
      Buffer.from(zip).fill('?', Buffer.from(zip).indexOf(text), Buffer.from(zip).indexOf(text) + 1);
    const site = zipSync({ 'wordpress/wp-settings.php': strToU8('<?php // Whole') }, { level: 0 });
    const theme = zipSync({ 'plain/style.css': strToU8('/* Theme Name: Plain */ p {}') }, { level: 0 });
    const damaged = [
      [flipped(zipOf(3), 'const'), /damaged \(cup\/cup.php does not match its checksum\)/],
      [flipped(site, 'Whole'), /damaged \(wordpress\/wp-settings.php does not match/],
      [flipped(theme, 'p {}'), /damaged \(plain\/style.css does not match/],
      [zipOf(3).subarray(0, -30), /damaged \(its end is missing\)/],
      ['<!doctype html><title>Log in to download</title>', /not a zip/],
      ['', /The file is empty/],
    ];
    const path = join(folder, 'damaged.zip');
    for (const [index, [bytes, reason]] of damaged.entries()) {
      writeFileSync(path, bytes);
      expect(await agent.failure('import', { name: 'damaged.zip' })).toMatch(reason);
      await (await page.$('input[type=file]')).uploadFile(path);
      await eventually(shellIn(page).notices).toMatch(reason);
      if (index % 2)
        expect(await command('import', path)).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
    }
    expect([await installed(), await agent.sites()]).toMatchObject([named(2), [{ name: 'Tea shop' }]]);
  });

  test('can be exported many times at once', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `cup-${index}`);
    const exported = await Promise.all(names.map((name) => agent.call('export', { plugin: 'cup', name })));
    expect(exported).toEqual(names.map((name) => ({ kind: 'plugin', path: join(folder, name), files: 1 })));
  });

  test.runIf(canMakeSmallDisk)('is not exported to a full disk, and its last export stays whole', async () => {
    const disk = await smallDisk(1);
    onTestFinished(disk.close);
    const out = join(disk.root, 'out');
    const exportAs = (name) => command('export', out, '--plugin', 'cup', '--name', name, '--replace');
    const written = () =>
      readdirSync(out, { recursive: true })
        .sort()
        .map((path) => (statSync(join(out, path)).isFile() ? [path, readFileSync(join(out, path), 'hex')] : path));
    const names = ['cup', 'cup.zip'];
    await Promise.all(names.map(exportAs));
    const before = written();
    await agent.php("<?php file_put_contents('wp-content/plugins/cup/logo', random_bytes(100000));");
    disk.fill(16_384);
    for (const failed of await Promise.all(names.map(exportAs)))
      expect(failed).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/was not written.*no space left.*has room/),
      });
    expect(written()).toEqual(before);
    disk.free();
    expect(await Promise.all(names.map(exportAs))).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(readFileSync(join(out, 'cup/logo'))).toHaveLength(100_000);
  });
});

test('an export of format 1 opens whole, and again after it has been written to a folder', async () => {
  await setQuota();
  const entries = Object.entries(exported).map(([path, kind]) => [
    path,
    kind === 'folder' ? new Uint8Array() : bytesOf(kind, path, `exported/${path}`),
  ]);
  writeFileSync(join(folder, 'old.zip'), zipSync(Object.fromEntries(entries), { level: 0 }));
  const paths = Object.keys(exported).flatMap((path) => (path.startsWith('wordpress/') ? `/${path}` : []));
  for (const name of ['old.zip', 'again']) {
    const imported = await agent.call('import', { name, siteId: undefined });
    expect(imported).toMatchObject({ kind: 'site', name: 'Tea shop', storage: 'opfs' });
    agent.siteId = imported.siteId;
    await expectWhole(paths);
    expect(await agent.php(`${LOAD} echo get_option('teapot')['logo'];`)).toContain(
      `${playground.url}/scope:${agent.siteId}/`,
    );
    if (name !== 'again') await agent.call('export', { name: 'again' });
  }
  await eventually(agent.sites).toHaveLength(3);
});

test('times and modes come through an export, and a file that is read-only gets the new address too', async () => {
  agent.siteId = saved.record.id;
  const [file, ...others] = Object.keys(STAMPED);
  await agent.php(
    `${LOAD} $path = 'wp-content/${file}'; chmod($path, 0600); file_put_contents($path, home_url()); chmod($path, 0400);`,
  );
  await agent.call('export', { name: 'stamped.zip' });
  agent.siteId = (await agent.call('import', { name: 'stamped.zip', siteId: undefined })).siteId;
  expect(await statsOf([file, ...others])).toEqual([
    [expect.any(Number), 0o400],
    ...others.map((path) => STAMPED[path]),
  ]);
  expect((await agent.call('read_file', { path: `wp-content/${file}` })).contents).toContain(agent.siteId);
});
