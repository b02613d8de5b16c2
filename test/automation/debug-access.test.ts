// Where the tools of `--page-access debug` work, and what they say elsewhere.
import { afterAll, describe, expect, test } from 'vitest';
import { allowsDebugging } from '../../src/core/url-policy.js';
import { withPolicyDefaults } from '../../src/host/policy.js';
import { findFlagBlockingBuiltIn, parsePolicy } from '../../src/hub/policy.js';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in/index.js';
import { startPagewire } from '../support/node-api.js';
import { BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { DEBUG_INPUTS, DEBUG_TOOLS } from './calls.js';

const site = await startSite();
afterAll(site.close);

describe('the addresses that may be debugged', () => {
  const LOCAL = ['http://localhost:3000/a', 'https://app.localhost/', 'http://127.0.0.2:81/', 'http://[::1]:5173/'];
  const OTHER = [
    'https://shop.test/',
    'http://localhost.shop.test/',
    'http://localhost@shop.test/',
    'http://127.0.0.1.shop.test/',
  ];
  const CLOSED = [
    'file:///app/index.html',
    'chrome://settings/',
    'about:blank',
    'data:text/html,a',
    'view-source:http://localhost/',
    '',
  ];

  test.each([
    [{}, {}, LOCAL],
    [{}, { usualConfirm: 'consequential' }, LOCAL],
    [{ allowSchemes: ['file', 'chrome'] }, {}, LOCAL],
    [{ allowSites: ['localhost'] }, {}, []],
    [{ pageAccess: 'act' }, {}, []],
    [{ confirm: 'always' }, {}, []],
    [{ denyTools: ['buy'] }, {}, []],
    [{ readOnly: true }, {}, []],
    [{}, { profile: 'logins' }, []],
    [{}, { extension: true }, []],
    [{ pageAccess: 'debug', allowSchemes: ['file', 'chrome'] }, { profile: 'logins' }, [...LOCAL, ...OTHER]],
    [{ pageAccess: 'debug', allowSites: ['https://shop.test'] }, {}, ['https://shop.test/']],
  ])('with %j and %j', (given, options, allowed) => {
    const policy = withPolicyDefaults(parsePolicy(given), options);
    expect([...LOCAL, ...OTHER, ...CLOSED].filter((url) => allowsDebugging(policy, url))).toEqual(allowed);
  });
});

test.each([
  [{}, ['', '', '']],
  [{ allowSites: ['localhost'] }, Array(3).fill('--page-access debug')],
  [{ pageAccess: 'act' }, Array(3).fill('--page-access debug')],
  [{ pageAccess: 'debug', readOnly: true }, ['', '--read-only', '--read-only']],
  [{ pageAccess: 'debug', denyTools: ['webmcp_mock'] }, ['', '', '--deny-tool']],
  // A script can do the work of these, and a mock can put a script into the page.
  ...['act', 'navigate', 'open_page', 'evaluate'].map((name) => [
    { pageAccess: 'debug', denyTools: [`webmcp_${name}`] },
    ['', '--deny-tool', '--deny-tool'],
  ]),
])('with %j, requests, scripts and mocks are withheld by %j', (given, flags) => {
  const policy = withPolicyDefaults(parsePolicy(given), {});
  const definitions = DEBUG_TOOLS.map((name) => BUILT_IN_TOOLS.find((each) => each.name === name));
  expect(definitions.map((each) => findFlagBlockingBuiltIn(policy, each) ?? '')).toEqual(flags);
});

/** What each of the three tools does in the current tab: its status, or the message of its refusal. */
async function answersOf(pagewire) {
  const answers = [];
  for (const name of DEBUG_TOOLS)
    answers.push(
      await pagewire.call(name, DEBUG_INPUTS[name]).then(
        ({ status }) => status,
        ({ message }) => message,
      ),
    );
  return answers;
}
const thrice = (pattern) => Array(3).fill(expect.stringMatching(pattern));

test("by default they work on this machine's sites, over REST too, but not in pagewire's own pages", async () => {
  const pagewire = startPagewire({ serve: {}, port: 0 });
  const { url, token, inspectorUrl } = await pagewire.ready;
  const goTo = (to) => pagewire.call('webmcp_navigate', { to });
  const { id } = await pagewire.open(site.page('Teas'));
  expect(await answersOf(pagewire)).toEqual(thrice(/^completed$/));

  const headers = { authorization: `Bearer ${token}` };
  const { paths } = await (await fetch(`${url}/openapi.json`, { headers })).json();
  for (const [path, input, level] of [
    ['network', {}, 'debug'],
    ['evaluate', { script: '1' }, 'debug'],
    ['emulate', { width: 375 }, 'act'],
    ['mock', {}, 'debug'],
  ]) {
    expect(paths[`/webmcp/pages/{tab_id}/${path}`].post.summary).toContain(`Needs --page-access ${level}.`);
    const request = { method: 'POST', headers, body: JSON.stringify(input) };
    expect(await (await fetch(`${url}/webmcp/pages/${id}/${path}`, request)).json()).toMatchObject({
      status: 'completed',
    });
  }

  for (const own of [inspectorUrl, `${url.replace('127.0.0.1', 'localhost')}/healthz`]) {
    await goTo(own);
    expect(await answersOf(pagewire)).toEqual(thrice(/never work in pagewire's own pages/));
  }
  await goTo(site.page('Teas', site.insecure));
  expect(await answersOf(pagewire)).toEqual(thrice(/For http:\/\/intranet.test:\d+, .* --page-access debug\.$/));

  // The script is allowed when it is called, and the tab is elsewhere when its turn comes.
  await goTo(site.page('Teas'));
  const leaving = goTo(site.page('Teas', site.insecure));
  await expect(pagewire.call('webmcp_evaluate', { script: '1' })).rejects.toThrow('--page-access debug');
  await leaving;
});

test('pagewire call needs no flag, since the user names the call', async () => {
  const args = [site.page('Teas', site.insecure), 'webmcp_evaluate', '{"script": "6 * 7"}'];
  expect(await runPagewire(['call', ...args, ...BROWSER_FLAGS])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\b42\b/),
  });
});
