// The playground's two ways to the disk: mounted folders, and the folder of exports.
import {
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { findAddonInZip, zipAddon } from '../../../src/apps/playground/sites/addon-archive.js';
import { readNormalizedZip } from '../../../src/protocol/playground/site-archive.js';
import { writeZip } from '../../../src/protocol/playground/zip.js';
import { ExportsFolder } from '../../../src/sources/playground/exports-folder.js';
import { MAX_MOUNT_SIZE, readMounts } from '../../../src/sources/playground/mount.js';
import { walkFolder } from '../../../src/sources/playground/walk.js';
import { scratchFolder } from './support.js';

const scratch = scratchFolder();
const HEADER = '<?php /* Plugin Name: Tea */';
const NO_LIMITS = { files: Infinity, size: Infinity };

function folderWith(files, name = 'tea') {
  const folder = join(mkdtempSync(join(scratch, 'in-')), name);
  mkdirSync(folder);
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));

describe('a mount', () => {
  test.each([
    [{ 'a.php': '<?php', 'main.php': '\uFEFF<?php\r\n/**\r\n * plugin name:\tThé\r\n */' }, 'plugin', 'main.php'],
    [{ 'a.php': HEADER, 'tea.php': HEADER }, 'plugin', 'tea.php'],
    [{ 'tea.php': HEADER, 'style.css': 'p {}' }, 'plugin', 'tea.php'],
    [{ 'style.css': '/*\rTheme Name: Tea\r*/' }, 'theme', 'style.css'],
  ])('%j is a %s', (files, kind, main) => {
    const folder = folderWith(files);
    expect(readMounts([` ${folder}/ `, folder]).map(({ addon }) => addon)).toEqual([{ kind, slug: 'tea', main }]);
  });

  test('what is wrong with one is named', () => {
    const plugin = () => folderWith({ 'tea.php': HEADER });
    expect(() => readMounts([join(scratch, 'missing')])).toThrow(/--mount .*missing.*no folder/);
    expect(() => readMounts([folderWith({ 'src/tea.php': HEADER })])).toThrow('"Plugin Name:" header');
    expect(() => readMounts([plugin(), plugin()])).toThrow('of the same name');
    const [mount] = readMounts([plugin()]);
    truncateSync(join(mount.folder, 'tea.php'), MAX_MOUNT_SIZE + 1);
    expect(() => mount.changesSince('')).toThrow('more than the limit');
  });

  test('leaves out .git and node_modules, and follows only links that stay inside', () => {
    const folder = folderWith({ 'lib/a.php': '', '.git/HEAD': '', 'lib/node_modules/b.js': '', '../secret': '' });
    const links = {
      alias: 'lib',
      'lib/loop': '..',
      out: '..',
      file: '../secret',
      git: '.git/HEAD',
      dangling: 'nowhere',
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(folder, path));
    expect([...walkFolder(folder, NO_LIMITS).keys()].sort()).toEqual(['alias/', 'alias/a.php', 'lib/', 'lib/a.php']);
  });

  const pem = (kind) => `-----BEGIN ${kind}-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END ${kind}-----\n`;
  function look(mount, cursor = '') {
    const { 'changes.json': manifest, ...entries } = unzipSync(mount.changesSince(cursor));
    return { ...JSON.parse(strFromU8(manifest)), paths: Object.keys(entries).map((name) => name.slice(6)) };
  }

  test('leaves out secrets by their names and their contents, also through links, and says which', () => {
    const secrets = {
      '.ENV.production': 'A=1',
      'config/.envrc': 'A=1',
      'auth.json': '{"github-oauth": {}}',
      'config/id_ed25519.bak': 'x',
      'config/tls.key': 'x',
      'both.pem': pem('CERTIFICATE') + pem('EC PRIVATE KEY'),
      deploy: pem('OPENSSH PRIVATE KEY'),
      'service-account.json': JSON.stringify({ private_key: pem('PRIVATE KEY') }),
      'config/local.txt': 'A=2',
    };
    const kept = {
      'tea.php': HEADER,
      'cacert.pem': pem('CERTIFICATE'),
      'Rsa.php': `<?php $header = '${pem('RSA PRIVATE KEY')}';`,
      'config/auth.json': '{"login": "Log in"}',
      'environment.js': '',
      'id_rsa.pub': '',
    };
    const folder = folderWith({ ...secrets, ...kept, '.ssh/config': '', '.git/config': '' });
    const links = {
      'notes.js': '.ENV.production',
      hosts: '.ssh/config',
      'logo.png': 'deploy',
      '.env': 'config/local.txt',
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(folder, path));
    linkSync(join(folder, 'config/tls.key'), join(folder, 'a-hard-link.js'));
    const { paths, leftOut } = look(readMounts([folder])[0]);
    expect(paths.sort()).toEqual([...Object.keys(kept), 'config/'].sort());
    expect(leftOut).toEqual([...Object.keys({ ...secrets, ...links }), '.ssh', '.git', 'a-hard-link.js'].sort());
  });

  test('a file that comes to hold a key goes from the site, and a new secret is told of', () => {
    const [mount] = readMounts([folderWith({ 'tea.php': HEADER, 'signing.txt': 'To do' })]);
    const first = look(mount);
    writeFileSync(join(mount.folder, 'signing.txt'), pem('PRIVATE KEY'));
    const second = look(mount, first.cursor);
    expect(second).toMatchObject({ paths: [], gone: ['signing.txt'] });
    writeFileSync(join(mount.folder, '.env'), 'A=1');
    expect(look(mount, second.cursor)).toMatchObject({ paths: [], leftOut: ['.env', 'signing.txt'] });
  });

  test('whatever is done to the folder, and however seldom a site looks, its copy ends up as the disk is', () => {
    const path = fc
      .array(fc.constantFrom('a', 'b', 'é'), { minLength: 1, maxLength: 3 })
      .map((steps) => steps.join('/'));
    const step = fc.tuple(fc.constantFrom('write', 'mkdir', 'remove', 'rename', 'look', 'look'), path, path, fc.nat(1));
    const run = fc.property(fc.array(step, { minLength: 10, maxLength: 40 }), (steps) => {
      const folder = folderWith({ 'tea.php': HEADER });
      const [mount] = readMounts([folder]);
      const sites = [0, 1].map(() => ({ cursor: '', copy: new Map() }));
      function look(site) {
        const zip = mount.changesSince(site.cursor);
        const { 'changes.json': manifest, ...entries } = zip ? unzipSync(zip) : {};
        const { cursor = site.cursor, gone = [] } = manifest ? JSON.parse(strFromU8(manifest)) : {};
        for (const each of gone) site.copy.delete(each);
        for (const [name, bytes] of Object.entries(entries))
          site.copy.set(name.replace(/^files\/|\/$/g, ''), name.endsWith('/') ? 'folder' : strFromU8(bytes));
        site.cursor = cursor;
        const onDisk = [...walkFolder(folder, NO_LIMITS).keys()].map((name) =>
          name.endsWith('/') ? [name.slice(0, -1), 'folder'] : [name, readFileSync(join(folder, name), 'utf8')],
        );
        expect(site.copy).toEqual(new Map(onDisk));
      }
      for (const [index, [kind, from, to, site]] of steps.entries()) {
        if (kind === 'look') look(sites[site]);
        const [a, b] = [join(folder, from), join(folder, to)];
        try {
          if (kind === 'write') writeFileSync(a, 'x'.repeat(index));
          if (kind === 'mkdir') mkdirSync(a, { recursive: true });
          if (kind === 'remove') rmSync(a, { recursive: true });
          if (kind === 'rename') renameSync(a, b);
        } catch {
          // Not every step is possible.
        }
      }
      sites.forEach(look);
      expect(mount.changesSince(sites[0].cursor)).toBeUndefined();
    });
    fc.assert(run, { numRuns: 60 });
  });
});

describe('the folder of exports', () => {
  const zip = zipOf({ 'tea/tea.php': 'New', 'tea/.git/config': 'Planted' });
  const manner = { top: 'tea/' };

  test("replaces only on request, and never a Git checkout, a mounted folder or somebody's other work", async () => {
    const path = folderWith(
      { 'tea/old.php': HEADER, 'repo/inner/.git/HEAD': '', 'thesis/a.txt': '', 'work/plugin/a.php': '' },
      'exports',
    );
    const folder = new ExportsFolder(path, [join(path, 'work/plugin')]);
    await expect(folder.write('tea', zip, manner)).rejects.toThrow('is there already');
    await expect(folder.write('repo', zip, { replace: true })).rejects.toThrow('Git checkout');
    await expect(folder.write('thesis', zip, { replace: true })).rejects.toThrow('is no site, plugin or theme');
    await expect(folder.write('work', zip, { replace: true })).rejects.toThrow('mounted folder');
    expect(await folder.write('tea', zip, { ...manner, replace: true })).toEqual({ path: join(path, 'tea'), files: 1 });
    expect([readdirSync(path), readdirSync(join(path, 'tea'))]).toEqual([
      ['repo', 'tea', 'thesis', 'work'],
      ['tea.php'],
    ]);
  });

  test('a write that fails halfway leaves what was there', async () => {
    const path = folderWith({ 'tea/old.php': HEADER }, 'exports');
    for (const bad of ['tea/../../out', `tea/${'x'.repeat(300)}`]) {
      const writing = new ExportsFolder(path).write('tea', zipOf({ 'tea/a': '', [bad]: '' }), {
        ...manner,
        replace: true,
      });
      await expect(writing).rejects.toThrow('was not written');
    }
    expect(readdirSync(dirname(path), { recursive: true })).toEqual(['exports', 'exports/tea', 'exports/tea/old.php']);
  });

  test.skipIf(process.platform === 'win32')(
    'times and modes go out and come in, and its owner can always edit it',
    async () => {
      const folder = new ExportsFolder(folderWith({}, 'exports'));
      const entry = (changedAt, mode) => ({ bytes: new Uint8Array(), changedAt, mode });
      const entries = new Map([
        ['tea/bin/run', entry(1000, 0o700)],
        ['tea/bin/', entry(3000, 0o500)],
        ['tea/key', entry(5000, 0o400)],
      ]);
      await folder.write('tea', writeZip(entries, 0), manner);
      expect(Object.fromEntries(readNormalizedZip(await folder.read('tea')))).toEqual({
        'bin/': entry(3000, 0o700),
        'bin/run': entry(1000, 0o700),
        key: entry(5000, 0o600),
      });
    },
  );

  test('no name and no link leads out of it', async () => {
    const path = folderWith({ 'a.zip': 'Zip', '../secret.zip': '' }, 'exports');
    const folder = new ExportsFolder(path);
    symlinkSync('../secret.zip', join(path, 'link.zip'));
    for (const name of ['../secret.zip', '/etc', 'a/b', '.', '..', '.git', ' ', 'a\\b'])
      await expect(folder.read(name)).rejects.toThrow('is not a name in');
    await expect(folder.read('link.zip')).rejects.toThrow('a link out');
    await expect(folder.read('b.zip')).rejects.toThrow('It has: a.zip');
    expect(`${await folder.read(join(path, 'a.zip'))}`).toBe('Zip');
  });
});

describe("a plugin's zip", () => {
  test.each([
    [{ 'tea/tea.php': HEADER, '__MACOSX/tea/._tea.php': '' }, 'tea'],
    [{ './': '', './tea/tea.php': HEADER }, 'tea'],
    [{ 'tea\\tea.php': HEADER }, 'tea'],
    [{ 'tea.php': HEADER, 'lib/a.php': '' }, 'named'],
  ])('%j is found', (files, slug) => {
    const { addon, entries } = findAddonInZip(readNormalizedZip(zipOf(files)), 'named');
    expect(addon).toEqual({ kind: 'plugin', slug, main: 'tea.php' });
    expect([...entries.keys()][0]).toBe(`/wordpress/wp-content/plugins/${slug}/tea.php`);
  });

  test('one file gets a folder, and a plugin that is not there has the others named', () => {
    const files = new Map(
      ['hello.php', 'index.php', 'tea/a.php'].map((path) => [
        `/wordpress/wp-content/plugins/${path}`,
        { content: strToU8('') },
      ]),
    );
    expect(Object.keys(unzipSync(zipAddon({ kind: 'plugin', slug: 'hello' }, files)))).toEqual(['hello/hello.php']);
    expect(() => zipAddon({ kind: 'plugin', slug: 'te' }, files)).toThrow('It has: hello, tea.');
  });
});
