import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { native, tool } from '../../support/pages.js';
import { BROWSER_FLAGS, connectMcp, runPagewire } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { startSite } from '../../support/site.js';
import { scratchFolder, temporaryFolder } from '../../support/temporary-folder.js';

const site = await startSite();
afterAll(site.close);

const attachment = (name) => ({ 'content-disposition': `attachment; filename="${name}"` });
const file = (name, body) => site.page({ type: 'text/csv', headers: attachment(name), body });
const pathIn = (text) => /downloaded a file to (.*)/.exec(text)?.[1];

const root = scratchFolder();
const folder = join(root, 'not yet made');
const bridge = sharedBridge(['--downloads', folder]);
const saver = (execute) => native(tool('save', execute), tool('ping'));

test.each([
  ['going to it', 'report.csv', 'location = url'],
  ['a new tab', 'tab.csv', 'open(url)'],
  [
    'a hidden frame',
    'frame.csv',
    "document.head.append(Object.assign(document.createElement('iframe'), { src: url }))",
  ],
])('a download by %s is named, and overwrites no other', async (_, name, how) => {
  await bridge.visit(saver(`({ url }) => { ${how}; }`));
  const paths = [];
  for (const body of ['first', 'second']) paths.push(pathIn(await bridge.text('save', { url: file(name, body) })));
  expect(paths).toEqual([join(folder, name), join(folder, '2', name)]);
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['first', 'second']);
});

test("by default a file is in pagewire's data folder, and outlives the browser", async () => {
  const home = temporaryFolder();
  const mcp = await connectMcp([], { env: { HOME: home, XDG_DATA_HOME: '' } });
  onTestFinished(mcp.close);
  await mcp.open(site.page(saver(`() => { location = '${file('../../up.csv', 'kept')}'; }`)));
  const path = pathIn(await mcp.text('save'));
  await mcp.close();
  expect([dirname(dirname(path)), readFileSync(path, 'utf8')]).toEqual([
    join(home, '.local/share/pagewire/downloads'),
    'kept',
  ]);
});

test('a slow download is told as it begins, and again when it is there', async () => {
  let finish;
  const url = site.page((_, response) => {
    response.writeHead(200, { 'content-type': 'application/zip', ...attachment('big.zip') }).write('x'.repeat(4096));
    finish = () => response.end();
  });
  await bridge.visit(saver(`() => { location = '${url}'; }`));
  expect(await bridge.text('save')).toContain('The page is downloading "big.zip"');
  finish();
  await expect.poll(() => readFileSync(join(folder, 'big.zip')).length).toBe(4096);
  expect(pathIn(await bridge.text('ping'))).toBe(join(folder, 'big.zip'));
});

test('opening the address of a file says that it was one, and where it is', async () => {
  const text = await bridge.text('webmcp_open_page', { url: file('list.csv', 'a,b') });
  expect(text).toContain('is a file to download, not a page');
  expect(readFileSync(JSON.parse(text).download.path, 'utf8')).toBe('a,b');
});

test('a folder that is of no use is refused, with the fix', async () => {
  const taken = join(temporaryFolder(), 'file');
  writeFileSync(taken, '');
  const list = async (...flags) => (await runPagewire(['list', site.origin, '--downloads', taken, ...flags])).stderr;
  expect(await list(...BROWSER_FLAGS)).toContain('Give --downloads a folder that you can write to');
  expect(await list('--cdp', site.origin)).toContain('Leave out --downloads');
});
