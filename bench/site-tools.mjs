// What a large folder of site tools adds to the time from start to first result.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectMcp, native, startSite, tool } from './support/harness.mjs';
import { median, medianMs, rounded } from './support/measure.mjs';

const ROUNDS = 15;
const COLD_ROUNDS = 3;
const FILES = 500;
const inputSchema = { type: 'object', properties: { from: { type: 'string' }, to: { type: 'string' } } };

function savedFile(name, origin) {
  const steps = Array.from({ length: 20 }, (_, n) => ({ do: 'fill', target: `textbox "Field ${n}"`, value: '{{to}}' }));
  const head = { format: 'pagewire-saved-tool', version: 1, name, description: 'Fills in a long form.' };
  return [`${name}.json`, JSON.stringify({ ...head, url: `${origin}/`, inputSchema, steps }, null, 2)];
}

/** About 20 KB, as Kernel's larger tools are. */
function customFile(name, origin) {
  const line = (n) =>
    `if (input.from === '${n}') await fillInput('#field-${n}', await js(() => document.title + ${n}));`;
  const body = Array.from({ length: 220 }, (_, n) => line(n)).join('\n');
  const facts = JSON.stringify({ name, description: 'Searches.', inputSchema });
  return [
    `${name}.js`,
    `[{ kind: 'cdp', match: { url_patterns: ['${origin}/*'] }, tool: ${facts}, async execute(input) {\n${body}\n} }]`,
  ];
}

/** One site has each file. The first is for `ownOrigin`, if there is one. */
function folderOf(root, fileOf, ownOrigin) {
  const folder = mkdtempSync(join(root, 'tools-'));
  for (let n = 0; n < FILES; n++) {
    const home = join(folder, 'domains', `site${n}.test`);
    const [name, text] = fileOf(`tool_${n}`, (!n && ownOrigin) || `https://site${n}.test`);
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, name), text);
  }
  return ['--site-tools', folder];
}

async function firstResultMs(flags, url, toolCount, cache) {
  process.env.PAGEWIRE_TOOL_CACHE = cache;
  let server;
  try {
    return await medianMs(1, async () => {
      server = await connectMcp(flags);
      await server.open(url);
      if ((await server.tools()).length !== toolCount) throw new Error('Tools are missing.');
      if (!(await server.text('first')).includes('first ran')) throw new Error('The call went wrong.');
    });
  } finally {
    await server?.close();
  }
}

export default async function siteTools() {
  const [site, root] = [await startSite(), mkdtempSync(join(tmpdir(), 'pagewire-bench-'))];
  const url = site.page(native(tool('first')));
  const cases = Object.entries({
    'no folder': [[], 1],
    'saved tools, one for the page': [folderOf(root, savedFile, site.origin), 2],
    'custom tools, none for the page': [folderOf(root, customFile), 1],
    'custom tools, one for the page': [folderOf(root, customFile, site.origin), 2],
  });
  // The first start with each folder fills the cache, and is not counted.
  const warmCache = join(root, 'warm');
  for (const [, [flags, toolCount]] of cases) await firstResultMs(flags, url, toolCount, warmCache);
  const times = cases.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, [, [flags, toolCount]]] of cases.entries())
      times[index].push(await firstResultMs(flags, url, toolCount, warmCache));
  const [, lastCase] = cases.at(-1);
  const coldTimes = [];
  for (let round = 0; round < COLD_ROUNDS; round++)
    coldTimes.push(await firstResultMs(lastCase[0], url, lastCase[1], join(root, `cold-${round}`)));
  cases.push(['the same, with an empty cache']);
  times.push(coldTimes);
  site.close();
  rmSync(root, { recursive: true });
  const [bare, ...others] = times.map(median);
  const rows = [bare, ...others].map((ms, index) => [
    cases[index][0],
    { ms: rounded(ms), ratio: (ms / bare).toFixed(2) },
  ]);
  console.table(Object.fromEntries(rows));
}
