// Collected rows for programs: `pagewire call --csv`, and Node.
import { csvParseRows } from 'd3-dsv';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { formatCsv } from '../../src/cli/csv.js';
import { launchChromium } from '../support/chromium.js';
import { startPagewire } from '../support/node-api.js';
import { runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';
import { fileOf, write } from '../tools/saved/support.js';

const [site, browser] = await Promise.all([startSite(), launchChromium()]);
afterAll(() => browser.close().finally(site.close));
const call = (...args) => runPagewire(['call', ...args, '--csv', '--cdp', browser.wsEndpoint()]);
const steps = [{ do: 'collect', target: 'table' }];
const cellFor = (text) => csvParseRows(formatCsv({ rows: [[text, 'end']] }))[0][0];

test.each(['=1+1', '+44 20', '@SUM(A1)', '-1+1', "-2+3+cmd|' /C calc'!A0", ' =1', '＝1', '- item'])(
  '%j gets an apostrophe',
  (text) => expect(cellFor(text)).toBe(`'${text}`),
);

test.each(['-5', '-1,234.50', '-.5', '-3 %', '-$4', '-4 €', '-1e3', '-', 'a=b', 'a; -5'])('%j stays', (text) =>
  expect(cellFor(text)).toBe(text),
);

test('no formula begins after a separator either, and nothing but apostrophes is added', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'=@a1;,"\n\t |(') }), (text) => {
      expect(cellFor(text)).not.toMatch(/(^|[;\t\n]"*) *[=@]/);
      expect(cellFor(text).replaceAll("'", '')).toBe(text);
    }),
  );
});

test('a saved tool prints plain cells, and says on stderr that there may be more', async () => {
  const url = site.page(`<table><tr><th>Tea<th>Price<tr><td><a href="/">Assam, "CTC"</a> | a<td>-5
    <tr><td>=1+1<td><s>9</s> 7</table><button>Load more</button>`);
  const folder = temporaryFolder();
  write(folder, 'teas.json', fileOf('teas', url, steps, { version: 2 }));
  const { code, stdout, stderr } = await call(url, 'teas', '--site-tools', folder);
  expect([code, stdout]).toEqual([0, `Tea,Price\n"Assam, ""CTC"" | a",-5\n'=1+1,9 (struck out) 7\n`]);
  expect(stderr).toContain('It may not have reached the end: the page has a control "Load more"');
});

test('a call without a collect step is not made', async () => {
  const input = JSON.stringify({ steps: [{ do: 'click', target: 'Pay' }] });
  const refused = await call(site.page('<button>Pay</button>'), 'webmcp_act', input);
  expect(refused).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('was not called: --csv needs'),
  });
});

test('Node gets a long result whole, and an endless list ends inside the time limit', async () => {
  const pagewire = startPagewire({ cdp: [browser.wsEndpoint()], policy: { pageAccess: 'act' }, timeoutMs: 7000 });
  await pagewire.open(
    site.page(`<table id="t"><tr><th>Id</table><script>let n = 0;
      const add = (count) => { while (count--) t.insertRow().insertCell().append('Row ' + ++n + ' of many'.repeat(20)); };
      add(150); onscroll = () => setTimeout(add, 150, 1)</script>`),
  );
  const { output, collected } = await pagewire.call('webmcp_act', { steps });
  const [{ rows, ...rest }] = collected;
  expect(rest).toEqual({
    step: 1,
    header: ['Id'],
    isComplete: false,
    note: expect.stringContaining('its time ran out'),
  });
  expect(rows.length).toBeGreaterThanOrEqual(150);
  expect(rows).toEqual(rows.map((_, at) => [`Row ${at + 1}${' of many'.repeat(20)}`]));
  expect(output).toContain(rows.map(([text]) => `| ${text} |`).join('\n'));
});
