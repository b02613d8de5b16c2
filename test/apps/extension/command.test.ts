import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from '../../sources/relay/support.js';
import { runPagewire } from '../../support/pagewire.js';

function aUser() {
  const env = { ...process.env, ...newUser() };
  const folder = join(env.HOME, 'pagewire-extension');
  const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  return { folder, env, read, run: (...args) => runPagewire(['extension', ...args], { env, cwd: env.HOME }) };
}

const configurationIn = (stdout) => JSON.parse(/^{.*}$/m.exec(stdout)[0]).mcpServers.pagewire.args.join(' ');

test('with no flag, it asks for no site and no debugger, and says what to do', async () => {
  const { folder, read, run } = aUser();
  const { code, stdout } = await run();
  expect(code).toBe(0);
  expect(stdout).toContain(`"Load unpacked", and choose ${folder}`);
  expect(configurationIn(stdout)).toBe('mcp --extension');
  const manifest = read('manifest.json');
  expect(manifest).toMatchObject({ manifest_version: 3, host_permissions: [] });
  expect(manifest.permissions).toEqual(['activeTab', 'alarms', 'scripting', 'storage', 'tabGroups']);
  for (const key of ['content_scripts', 'web_accessible_resources']) expect(manifest).not.toHaveProperty(key);

  const { secret } = read('pairing.json');
  const holders = readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(secret));
  expect([holders, stdout.includes(secret)]).toEqual([['pairing.json'], false]);
  expect(statSync(join(folder, 'pairing.json')).mode & 0o777).toBe(0o600);
});

test('another run keeps what it is not told, and raises the version only for a change', async () => {
  const { read, run } = aUser();
  await run('--port', '7400', '--allow-origin', ' Shop.example/basket,localhost:3000', '--page-access');
  const [first, pairing] = [read('manifest.json'), read('pairing.json')];
  expect(first.host_permissions).toEqual(['https://shop.example:443/*', 'http://localhost:3000/*']);
  expect(first.permissions).toContain('debugger');

  const { stdout } = await run();
  expect(stdout).toContain('is up to date');
  expect(configurationIn(stdout)).toBe('mcp --extension --port 7400 --page-access act');
  expect([read('manifest.json'), read('pairing.json')]).toEqual([first, pairing]);

  expect((await run('--allow-origin', 'bank.example', '--page-access', 'none')).stdout).toContain('press Reload');
  const last = read('manifest.json');
  expect(last).toMatchObject({
    version: '2',
    host_permissions: [...first.host_permissions, 'https://bank.example:443/*'],
  });
  expect(last.permissions).not.toContain('debugger');
  expect(read('pairing.json')).toMatchObject({ port: 7400, secret: pairing.secret });
});

test('--page-access debug leaves the switch to the person, and the pairing readable by earlier releases', async () => {
  const { read, run } = aUser();
  const { stdout } = await run('--page-access', 'debug');
  expect(configurationIn(stdout)).toBe('mcp --extension --page-access debug');
  expect(stdout).toContain('switch on "Let agents debug allowed sites"');
  expect(read('pairing.json')).toMatchObject({ version: 1, pageAccess: 'act' });
});

test('a pairing of version 1 is read, as an editor on Windows saves it', async () => {
  const { folder, read, run } = aUser();
  const kept = { port: 7401, origins: ['https://shop.example'], pageAccess: 'read' };
  const pairing = { format: 'pagewire-extension', version: 1, ...kept, secret: 'old', revision: 7, digest: 'old' };
  mkdirSync(folder);
  writeFileSync(join(folder, 'pairing.json'), `\ufeff${JSON.stringify(pairing, null, 2).replaceAll('\n', '\r\n')}`);
  await run('--out', '~/pagewire-extension');
  expect(read('pairing.json')).toMatchObject({ ...kept, revision: 8 });
});

test.each([
  ['notes.txt', 'mine', 'holds other files'],
  ['manifest.json', '{}', 'holds other files'],
  ['pairing.json', '{"format": "pagewire-extension", "version": 2}', 'a later pagewire'],
  [
    'pairing.json',
    '{"format": "pagewire-extension", "version": 1, "port": "x"}',
    "port, revision or pageAccess can't be read",
  ],
  ['pairing.json', '{"format": ', 'pairing.json:1:12'],
])('a folder with %s (%s) is left as it is', async (name, content, words) => {
  const { folder, run } = aUser();
  mkdirSync(folder);
  writeFileSync(join(folder, name), content);
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  expect([readdirSync(folder), readFileSync(join(folder, name), 'utf8')]).toEqual([[name], content]);
});

test.each([
  [['extension', '--port', '0'], 'a fixed --port'],
  [['extension', '--allow-origin', '*.example.com'], 'no wildcard'],
  [['extension', '--page-access', 'all'], 'none, read, act'],
  [['mcp', '--extension', '--allow-origin', 'shop.example'], 'give it to "pagewire extension"'],
  [['mcp', '--extension', '--profile', 'logins'], 'Leave out --profile'],
])('%j is refused with the fix', async (args, words) => {
  const { env } = aUser();
  const { code, stderr } = await runPagewire(args, { env, cwd: env.HOME });
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining(words)]);
  expect(readdirSync(env.HOME)).toEqual([]);
});
