import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/serve-shop.mjs';
import { MAX_EVALS_FILE_SIZE } from '../../src/cli/commands/test-file.js';
import { launchChromium } from '../support/chromium.js';
import { withLimits } from '../support/limits.js';
import { ownRegistry, script, tool } from '../support/pages.js';
import { BIN, BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';
import { call, evalCase, evalsFile, reportOf, runEvals } from './evals-support.js';

const site = await startSite();
const browser = await launchChromium({ webmcp: true });
const CDP = ['--cdp', browser.wsEndpoint()];
afterAll(async () => {
  await browser.close();
  site.close();
});

const COUNTER = toolPage(`tool('count', () => {
  const before = [document.cookie, localStorage.count ?? ''];
  document.cookie = 'seen=1; max-age=600';
  localStorage.count = 1;
  return before;
});`);
const FRESH = evalCase('Fresh', call('count', { result: ['', ''] }));
const USED = evalCase('Used', call('count', { result: ['seen=1', '1'] }));

/** The test cases of a report, as a strict XML parser reads them. */
async function readJunit(path) {
  const tab = await browser.newPage();
  onTestFinished(() => tab.close());
  return tab.evaluate(
    (xml) => {
      const report = new DOMParser().parseFromString(xml, 'text/xml');
      if (report.querySelector('parsererror')) throw new Error(xml);
      return [...report.querySelectorAll('testcase')].map((each) => ({
        name: each.getAttribute('name'),
        verdict: each.firstElementChild?.tagName,
        text: each.textContent.trim(),
      }));
    },
    readFileSync(path, 'utf8'),
  );
}

test('the example shop passes its file, which is the example in the docs', async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const { code, stdout } = await runPagewire(['test', shop.url, 'examples/shop/evals.json', ...BROWSER_FLAGS]);
  expect(stdout).toContain(`${shop.url} passed: 4 passed.`);
  expect(code).toBe(0);
  expect(readFileSync('docs/testing.md', 'utf8')).toContain(`json\n${readFileSync('examples/shop/evals.json')}\`\`\``);
});

test('a run sees no cookie or storage of the one before', async () => {
  const { stdout, code } = await runEvals(site.page(COUNTER), [FRESH], ['--runs', '2']);
  expect([code, stdout]).toEqual([0, expect.stringContaining('passed  Fresh (2 of 2 runs passed)')]);
});

test("a person's profile keeps what it has", async () => {
  const { failures } = await reportOf(site.page(COUNTER), [FRESH, USED], ['--profile', temporaryFolder()]);
  expect(failures).toEqual({ Fresh: [], Used: [] });
});

test("an attached browser keeps its storage and its tabs, whose exceptions are not the case's", async () => {
  const own = await browser.newPage();
  onTestFinished(() => own.close());
  await own.goto(site.page(script('setInterval(() => { throw new Error("Mine") }, 20)')));
  const before = (await browser.pages()).length;
  const pop = script(`tool('pop', () => !open('/none'), { outputSchema: { type: 'object' } })`);
  const { failures } = await reportOf(site.page(COUNTER + pop), [FRESH, USED, evalCase('Pop', call('pop'))], CDP);
  expect(failures).toMatchObject({ Fresh: [], Used: [], Pop: [{ kind: 'output-schema' }] });
  await expect.poll(async () => (await browser.pages()).length).toBe(before);
});

test('calls follow a navigation, wait for a late tool, and reach frames and own registries by their own names', async () => {
  const frame = site.page(ownRegistry(tool('where', '() => "frame"'), tool('cart.add')), site.otherSite);
  const next = site.page(
    toolPage(
      `tool('where', () => 'top'); setTimeout(() => tool('late', ({ n }) => n), 1500);`,
      `<iframe allow="tools" src="${frame}"></iframe>`,
    ),
  );
  const url = site.page(toolPage(`tool('go', () => { location = '${next}' }); tool('where', () => 'start');`));
  const calls = [
    call('go'),
    call('never', { optional: true }),
    { unordered: [call('where', { result: 'top' }), { ordered: [call('cart.add', { result: 'cart.add ran' })] }] },
    call('late', { arguments: { n: { $gt: 4 } }, result: 5 }),
  ];
  const { cases, code } = await reportOf(url, [evalCase('Journey', ...calls)], [...CDP, '--wait', '30']);
  expect(cases[0].runs[0].failures).toEqual([]);
  expect(cases[0].runs[0].calls[0]).toMatchObject({ functionName: 'go', navigatedTo: next });
  expect(code).toBe(0);
});

test('a form is submitted and a dialog accepted only with their flags', async () => {
  const form = `<form toolname="order" tooldescription="Order"
    onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('sent'))"><input name="a"><button>Go</button></form>`;
  const url = site.page(toolPage(`tool('sure', () => confirm('Sure?'))`, form));
  const both = (order, sure) => [evalCase('Both', call('order', { result: order }), call('sure', { result: sure }))];
  const without = await runEvals(url, both('pending form submission', false));
  expect([without.code, without.stdout]).toEqual([0, expect.stringMatching(/--submit-forms.*--accept-dialogs/s)]);
  expect((await runEvals(url, both('sent', true), [...CDP, '--submit-forms', '--accept-dialogs'])).code).toBe(0);
});

test('an exception counts in any frame, worker or pop-up and in a document that has gone, unless it is handled or allowed', async () => {
  const throwing = (message, at) => site.page(script(`throw new Error('${message}')`), at);
  const next = site.page(
    toolPage(`tool('last', async () => {
      const worker = (message) => new Worker(URL.createObjectURL(new Blob(['throw new Error("' + message + '")'])));
      await new Promise((done) => { worker('In a worker').onerror = done });
      await new Promise((done) => { worker('Handled').onerror = (event) => done(event.preventDefault()) });
      const late = Promise.reject(new Error('Handled later'));
      await new Promise((done) => setTimeout(done, 50));
      await late.catch(() => {});
      setTimeout(() => { throw new Error('In a timer') });
    });
    tool('refuse', () => { throw new Error('Expected') });
    tool('pop', () => void open('${throwing('In a pop-up')}'));`),
  );
  const frames = [throwing('In a frame', site.otherSite), throwing('In an advert')].map(
    (src) => `<iframe src="${src}"></iframe>`,
  );
  const start = toolPage(
    `Promise.reject(new Error('While loading')); tool('go', () => { location = '${next}' });`,
    frames.join(''),
  );
  const calls = [call('go'), call('refuse', { result: { error: 'Expected' } }), call('pop'), call('last')];
  const { failures, code } = await reportOf(
    site.page(start),
    [evalCase('All', ...calls)],
    ['--allow-exception', 'advert'],
  );
  expect(failures.All.map(({ kind, message }) => `${kind} ${message.split('\n')[0]}`).sort()).toEqual([
    'exception Uncaught (in promise) Error: While loading',
    'exception Uncaught Error: In a frame',
    'exception Uncaught Error: In a pop-up',
    'exception Uncaught Error: In a timer',
    'exception Uncaught Error: In a worker',
  ]);
  expect(code).toBe(1);
});

test("failures show expected beside actual, and a page's text stays text in the terminal and in XML", async () => {
  const hostile = '\u001b[2J\0\uffff]]></failure>&amp;"\npassed  Forged';
  const url = site.page(
    toolPage(`tool('total', () => ({ total: '9' }), { outputSchema: { properties: { total: { type: 'number' } } } });
      tool('noisy', () => void Promise.reject(new Error(${JSON.stringify(hostile).replace('</', '<\\/')})));`),
  );
  const junit = join(temporaryFolder(), 'reports', 'tools.xml');
  const cases = [
    evalCase('Total <&">', call('total', { result: { total: 9 } }), call('noisy')),
    evalCase('true', call('noisy'), call('gone')),
    { messages: [{ role: 'user', content: 'Just chat' }], expectedCall: null },
  ];
  const { code, stdout } = await runEvals(url, cases, [...CDP, '--junit', junit, '--wait', '1']);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /result.total should be 9, but is "9".\n +expected: {"total":9}\n +actual: +{"total":"9"}\n +at .*evals.json:12:7/,
  );
  expect(stdout).toContain('breaks its outputSchema. result.total: must be a number');
  expect(stdout).toMatch(/has no tool "gone".*\n +expected: gone\n +actual: +(total, noisy|noisy, total)/);
  expect(stdout).toContain('\\u001b[2J\\u0000');
  expect(stdout.match(/^\S+/gm)).toEqual(['failed', 'failed', 'skipped', url]);
  expect(await readJunit(junit)).toEqual([
    { name: 'Total <&">', verdict: 'failure', text: expect.not.stringContaining('noisy') },
    { name: 'true', verdict: 'failure', text: expect.stringContaining(']]></failure>&amp;"') },
    { name: 'Just chat', verdict: 'skipped', text: '' },
  ]);
});

test('a pattern that backtracks for ever is stopped', async () => {
  const url = site.page(toolPage(`tool('long', () => 'a'.repeat(60) + '!')`));
  const env = { ...process.env, ...withLimits({ MAX_MATCHING_MS: 300 }) };
  const { failures } = await reportOf(url, [evalCase('Slow', call('long', { result: { $pattern: '^(a+)+$' } }))], CDP, {
    env,
  });
  expect(failures.Slow).toMatchObject([{ kind: 'limit' }]);
});

test('a page that does not open ends the command with 3, and no case has passed', async () => {
  const url = site.page((request) => request.socket.destroy());
  const { code, cases, failures, passed } = await reportOf(url, [FRESH, USED], CDP);
  expect([code, passed, ...cases.map(({ status }) => status)]).toEqual([3, false, 'error', 'error']);
  expect(failures).toEqual({ Fresh: [{ kind: 'page', message: expect.stringContaining(url) }], Used: [] });
});

test('Ctrl-C ends the run that is under way, begins no other, and leaves a true report', async () => {
  let begun = 0;
  const beacon = site.page((_, response) => response.end(`${++begun}`));
  const url = site.page(toolPage(`tool('hang', () => fetch('${beacon}').then(() => new Promise(() => {})))`));
  const junit = join(temporaryFolder(), 'tools.xml');
  const file = evalsFile([evalCase('One', call('hang')), evalCase('Two', call('hang'))]);
  const child = spawn(process.execPath, [BIN, 'test', url, file, '--junit', junit, ...BROWSER_FLAGS]);
  onTestFinished(() => void child.kill());
  await expect.poll(() => begun).toBe(1);
  child.kill('SIGINT');
  expect((await once(child, 'close'))[0]).toBe(130);
  expect([begun, ...(await readJunit(junit)).map(({ verdict }) => verdict)]).toEqual([1, 'error', 'error']);
});

test.each([
  ['', [], 2, 'evals.json:1:1: The file is empty.'],
  ['[]', [], 2, 'evals.json:1:1: It has no cases.'],
  ['\ufeff[{"messages": [],\r\n "expectedCall": [{"functionName": "a", "reslt": 1}]}]', [], 2, 'evals.json:2:41: '],
  [' '.repeat(MAX_EVALS_FILE_SIZE + 1), [], 2, `is over ${MAX_EVALS_FILE_SIZE} bytes`],
  [[FRESH], ['--model', 'small'], 2, 'need --model-url'],
  [[FRESH], ['--junit', '.'], 2, "--junit . can't be written"],
  [[{ ...evalCase('Nothing'), id: 7 }], [], 1, /"id" means nothing.*nothing was tested/s],
])('what cannot be tested is no pass, and needs no browser: %#', async (cases, flags, exitCode, message) => {
  const { code, stderr } = await runPagewire(['test', site.origin, evalsFile(cases), '--browser', 'none', ...flags]);
  expect([code, stderr]).toEqual([exitCode, expect.stringMatching(message)]);
});
