import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startPlayground } from './apps/playground/support.js';
import { installExtension } from './support/extension.js';
import { native, tool } from './support/pages.js';
import { connectMcp, PLAIN_BROWSER_FLAGS } from './support/pagewire.js';
import { allowRegistry } from './support/registry.js';
import { startServe } from './support/serve.js';
import { startSite } from './support/site.js';

allowRegistry();

const root = mkdtempSync(join(tmpdir(), 'pw-install-'));
const site = await startSite();
const url = site.page(native(tool('hello')));
afterAll(() => {
  site.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 10 });
});

async function run(cwd, command, ...args) {
  const shell = process.platform === 'win32';
  const { stdout } = await promisify(execFile)(command, args, { cwd, shell }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}
const devTool = (name) => resolve('node_modules/.bin', name);

/** Checks files as a consumer's compiler would: `typescript` is version 5, and `typescript-native` is version 7. */
function typeCheck(compiler, cwd, ...files) {
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--skipDefaultLibCheck'];
  return run(cwd, 'node', resolve('node_modules', compiler, 'bin/tsc'), ...files, ...flags);
}

/** As an editor on Windows, or a copy that bypasses .gitattributes, leaves the files. */
function giveWindowsLineEnds(folder) {
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => /\.(mjs|tsx?|php|css|html)$/.test(name)))
    writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replaceAll('\n', '\r\n'));
}

/** A git repository with the checkout's files, whose sources have Windows line ends. */
async function commitCopyOfCheckout() {
  const copy = join(root, 'repository');
  const leftOut = ['.git', '.gitattributes', '.cache', 'node_modules', 'dist'];
  for (const entry of readdirSync('.').filter((name) => !leftOut.includes(name)))
    cpSync(entry, join(copy, entry), { recursive: true });
  for (const folder of ['src', 'scripts']) giveWindowsLineEnds(join(copy, folder));
  const settings = ['core.autocrlf=false', 'user.name=test', 'user.email=test@example.com'];
  const git = (...args) => run(copy, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '-m', 'Test');
  return `git+${pathToFileURL(copy)}`;
}

// npm installs from a git URL by cloning, installing the build's tools, building and packing, and then installs that
// tarball. `npm pack <git URL>` is the first half of that, so one build covers both ways of installing.
describe('packed from a git URL, and installed into an empty folder', () => {
  const folder = join(root, 'empty folder');
  const bin = join(folder, 'node_modules/pagewire/dist/cli.js');
  let source;
  beforeAll(async () => {
    await run(root, 'npm', 'pack', '--prefer-offline', await commitCopyOfCheckout());
    const tarball = readdirSync(root).find((entry) => entry.endsWith('.tgz'));
    source = join(root, tarball);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
    await run(folder, 'npm', 'install', '--no-audit', '--prefer-offline', source);
  }, 600_000);

  test("it brings no other package but the standard's types", () => {
    const installed = readdirSync(join(folder, 'node_modules')).filter((entry) => !entry.startsWith('.'));
    expect(installed).toEqual(['pagewire', 'webmcp-types']);
  });

  test('list and call', async () => {
    const pagewire = (...args) =>
      run(folder, join(folder, 'node_modules/.bin/pagewire'), ...args, ...PLAIN_BROWSER_FLAGS);
    expect(JSON.parse(await pagewire('list', url, '--json'))).toMatchObject([{ name: 'hello' }]);
    expect(await pagewire('call', url, 'hello')).toBe('hello ran\n');
  });

  test('mcp', async () => {
    const mcp = await connectMcp([url], { bin, browserFlags: PLAIN_BROWSER_FLAGS });
    onTestFinished(mcp.close);
    expect(await mcp.text('hello')).toBe('hello ran');
  });

  test('serve', async () => {
    const server = await startServe([url], { bin, browserFlags: PLAIN_BROWSER_FLAGS });
    onTestFinished(server.close);
    expect((await server.invoke('hello')).body.output).toBe('hello ran');
    expect(await (await fetch(`${server.url}/inspector.js`)).text()).toContain('pagewire-inspector');
  });

  test('extension', async () => {
    const user = await installExtension({ origins: [site.origin], bin });
    onTestFinished(user.close);
    const agent = await user.connect();
    await agent.open(url);
    expect(await agent.text('hello')).toBe('hello ran');
    expect(await (await user.openPopup(await user.visit(url))).text()).toContain('An agent is connected');
  });

  test('playground', async () => {
    const { agent, close } = await startPlayground(['--profile', join(folder, 'profile')], { bin });
    onTestFinished(close);
    await agent.useFirstSite();
    expect(await agent.php('<?php echo 6 * 7;')).toBe('42');
  });

  function compileSite(site, ...more) {
    cpSync('test/page/fixtures/model-context.ts', join(site, 'site.ts'));
    return typeCheck('typescript-native', site, 'site.ts', ...more);
  }

  test('document.modelContext has its official type', async () => {
    expect(await compileSite(folder)).toBe('');
  });

  test("a site's own version of those types is the only one", async () => {
    const [site, types] = [join(root, 'site with types'), join(root, 'types')];
    cpSync('node_modules/webmcp-types', types, { recursive: true });
    await run(types, 'npm', 'pkg', 'set', 'version=9.0.0');
    await run(types, 'npm', 'pack');
    mkdirSync(site);
    writeFileSync(join(site, 'package.json'), '{"type": "module"}');
    writeFileSync(join(site, 'own.ts'), '/// <reference types="webmcp-types" />');
    await run(site, 'npm', 'install', '--no-audit', '--prefer-offline', join(types, 'webmcp-types-9.0.0.tgz'), source);
    expect(await compileSite(site, 'own.ts')).toBe('');
  });

  test('every export loads in Node and type-checks for a consumer', async () => {
    const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
    const modules = Object.keys(exports).filter((path) => exports[path].types);
    expect(modules.toSorted()).toEqual(['.', './agent', './chat', './inspector', './page', './react']);
    const imports = modules.map((path, n) => `export * as m${n} from 'pagewire${path.slice(1)}';`).join('\n');
    for (const file of ['consumer.ts', 'consumer.js']) writeFileSync(join(folder, file), imports);
    symlinkSync(resolve('node_modules/react'), join(folder, 'node_modules/react'), 'junction');
    await run(folder, process.execPath, 'consumer.js');
    for (const compiler of ['typescript', 'typescript-native']) await typeCheck(compiler, folder, 'consumer.ts');
    await run(folder, devTool('publint'), source, '--strict');
    await run(folder, devTool('attw'), source, '--profile', 'esm-only', '--entrypoints', ...modules);
  });
});
