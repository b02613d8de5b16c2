import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { versionRequestsOf } from '../../../src/protocol/playground/versions.js';
import { VersionChooser } from '../../../src/sources/playground/versions.js';
import { scratchFolder } from './support.js';

const folder = scratchFolder();
/** Each release says which it is. */
const mirror = createServer(({ url }, response) => {
  if (url.startsWith('/silent/')) return;
  if (!/^\/(latest|wordpress-6\.9(\.1|-RC1)?|nightly-builds\/wordpress-latest)\.zip$/.test(url))
    response.writeHead(404);
  response.end(zipSync({ 'wordpress/wp-settings.php': strToU8(url) }, { level: 0 }));
});
const useMirror = (path = '') => vi.stubEnv('PAGEWIRE_RELEASES', `http://127.0.0.1:${mirror.address().port}${path}`);

beforeAll(() => new Promise((listening) => mirror.listen(0, '127.0.0.1', listening)));
afterAll(() => mirror.close().closeAllConnections());
beforeEach(({ task }) => {
  vi.stubEnv('PAGEWIRE_CACHE', join(folder, task.id));
  useMirror();
});
afterEach(() => vi.unstubAllEnvs());

async function choose(flags, blueprint) {
  const { release, ...rest } = await new VersionChooser(flags, { report() {} }).choose(versionRequestsOf(blueprint));
  return {
    ...rest,
    release: release ? strFromU8(unzipSync(readFileSync(release))['wordpress/wp-settings.php']) : 'packaged',
  };
}

test.each([
  [{}, undefined, '/latest.zip', '8.3'],
  [{ wordpress: ' Packaged ', php: 'PHP 8.1.2' }, undefined, 'packaged', '8.1'],
  [{ wordpress: '6.9.0', php: '8' }, undefined, '/wordpress-6.9.zip', '8.0'],
  [{ wordpress: '6.9-rc1' }, undefined, '/wordpress-6.9-RC1.zip', '8.3'],
  [{}, { preferredVersions: { wp: '6.9.1', php: '7.4' } }, '/wordpress-6.9.1.zip', '7.4'],
  [{}, { preferredVersions: { wp: '6.5', php: 'latest' } }, 'packaged', '8.5'],
  [{}, { version: 2, wordpressVersion: 'nightly', phpVersion: '8.2' }, '/nightly-builds/wordpress-latest.zip', '8.2'],
])('the flags %j and the Blueprint %j give %s on PHP %s', async (flags, blueprint, release, php) => {
  expect(await choose(flags, blueprint)).toEqual({ release, php, notices: [] });
});

test.each([
  [{ php: '9' }, {}, /--php 9 .*Choose from 7\.4/],
  [{}, { php: '5.6' }, /preferredVersions\.php "5\.6" is refused/],
  [{}, { wp: '6.1' }, /preferredVersions\.wp "6\.1" is refused: the server answered 404/],
  [{}, { wp: 'beta' }, /preferredVersions\.wp "beta" is refused/],
  [{}, { wp: 'http://127.0.0.1/a.zip' }, /is refused: it is not "latest"/],
])('the flags %j and the wishes %j are refused by name', async (flags, preferredVersions, words) => {
  await expect(choose(flags, { preferredVersions })).rejects.toThrow(words);
});

test('a flag overrules a wish, which is then named', async () => {
  const { notices, ...chosen } = await choose(
    { wordpress: 'packaged', php: '8.3' },
    { preferredVersions: { wp: '6.1', php: '5.6' } },
  );
  expect(chosen).toEqual({ release: 'packaged', php: '8.3' });
  expect(notices.join('\n')).toMatch(
    /\.php "5\.6" is refused: --php 8\.3 is set\.\n.*\.wp "6\.1" is refused: --wordpress/,
  );
});

test('with no network, a site gets the packaged release and a notice; with "none", no notice', async () => {
  useMirror('/silent');
  expect(await choose({})).toMatchObject({
    release: 'packaged',
    notices: [expect.stringMatching(/no answer in 5 s.*6\.5\.5/)],
  });
  vi.stubEnv('PAGEWIRE_RELEASES', 'none');
  expect(await choose({})).toMatchObject({ release: 'packaged', notices: [] });
  const { notices } = await choose({}, { preferredVersions: { wp: 'latest' } });
  expect(notices).toEqual([expect.stringContaining('preferredVersions.wp "latest" is refused')]);
});
