import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { native, tool } from '../../support/pages.js';
import { BROWSER_FLAGS, connectMcp, runPagewire } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

const site = await startSite();
afterAll(site.close);

const attachment = (name) => ({ 'content-disposition': `attachment; filename="${name}"` });
const file = (name, body) => site.page({ type: 'text/csv', headers: attachment(name), body });
const pathIn = (text) => /downloaded a file to (.*)/.exec(text)?.[1];

async function agentAt(execute, flags, env) {
  const mcp = await connectMcp(flags, { env });
  onTestFinished(mcp.close);
  await mcp.open(site.page(native(tool('save', execute), tool('ping'))));
  return mcp;
}

test.each([
  ['going to it', 'location = url'],
  ['a new tab', 'open(url)'],
  ['a hidden frame', "document.head.append(Object.assign(document.createElement('iframe'), { src: url }))"],
])('a download by %s is named, and overwrites no other', async (_, how) => {
  const folder = join(temporaryFolder(), 'not yet made');
  const mcp = await agentAt(`({ url }) => { ${how}; }`, ['--downloads', folder]);
  const paths = [];
  for (const body of ['first', 'second']) paths.push(pathIn(await mcp.text('save', { url: file('report.csv', body) })));
  expect(paths).toEqual([join(folder, 'report.csv'), join(folder, '2', 'report.csv')]);
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['first', 'second']);
});

test("by default a file is in pagewire's data folder, and outlives the browser", async () => {
  const home = temporaryFolder();
  const mcp = await agentAt(`() => { location = '${file('../../up.csv', 'kept')}'; }`, [], {
    HOME: home,
    XDG_DATA_HOME: '',
  });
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
  const folder = temporaryFolder();
  const mcp = await agentAt(`() => { location = '${url}'; }`, ['--downloads', folder]);
  expect(await mcp.text('save')).toContain('The page is downloading "big.zip"');
  finish();
  await expect.poll(() => readFileSync(join(folder, 'big.zip')).length).toBe(4096);
  expect(pathIn(await mcp.text('ping'))).toBe(join(folder, 'big.zip'));
});

test('opening the address of a file says that it was one, and where it is', async () => {
  const folder = temporaryFolder();
  const mcp = await agentAt(undefined, ['--downloads', folder]);
  const text = await mcp.text('webmcp_open_page', { url: file('list.csv', 'a,b') });
  expect(text).toContain('is a file to download, not a page');
  expect(readFileSync(pathIn(text), 'utf8')).toBe('a,b');
});

test('a folder that is of no use is refused, with the fix', async () => {
  const taken = join(temporaryFolder(), 'file');
  writeFileSync(taken, '');
  const list = async (...flags) => (await runPagewire(['list', site.origin, '--downloads', taken, ...flags])).stderr;
  expect(await list(...BROWSER_FLAGS)).toContain('Give --downloads a folder that you can write to');
  expect(await list('--cdp', site.origin)).toContain('Leave out --downloads');
});
