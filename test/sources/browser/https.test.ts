import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createPagewire } from '../../../dist/index.js';
import { native, tool } from '../../support/pages.js';
import { connectMcp, runPagewire } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';

const MAKE_CERTIFICATE = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=dev.invalid -keyout - -out -';
let server, port, site, wary;
beforeAll(async () => {
  const pem = execFileSync('openssl', MAKE_CERTIFICATE.split(' '), { stdio: 'pipe' });
  server = createServer({ key: pem, cert: pem }, ({ url }, response) => {
    const frame = `<iframe allow="tools" src="https://127.0.0.1:${port}/frame"></iframe>`;
    const fetching = tool('fetching', `async () => (await fetch('/frame')).status`);
    response.setHeader('content-type', 'text/html');
    response.end(url === '/frame' ? native(tool('framed')) : native(fetching) + frame);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  port = server.address().port;
  [site, wary] = await Promise.all([startSite(), connectMcp()]);
});
afterAll(async () => {
  await wary.close();
  site.close();
  server.close();
});

test('--ignore-https-errors lets a page, its frames and its requests use a self-signed certificate', async () => {
  const mcp = await connectMcp(['--ignore-https-errors']);
  onTestFinished(mcp.close);
  await mcp.open(`https://localhost:${port}/`);
  await expect.poll(mcp.names).toEqual(['fetching', 'framed']);
  expect(await mcp.text('fetching')).toBe('200');
});

test.each([
  ['a self-signed certificate', () => [`https://localhost:${port}/`, 'add --ignore-https-errors']],
  [
    'a redirect to one',
    () => [
      site.page({ status: 302, headers: { location: `https://localhost:${port}/` } }),
      'add --ignore-https-errors',
    ],
  ],
  ['https to a plain port', () => [`${site.origin.replace('http', 'https')}/a`, `try ${site.origin}/a`]],
  ['plain http to an https port', () => [`localhost:${port}/a`, `try https://localhost:${port}/a`]],
  ['a port that browsers refuse', () => ['localhost:6666', '--explicitly-allowed-ports=6666']],
  ['an unknown host', () => ['http://unheard-of.test', 'No host of that name']],
])('the error for %s names the fix', async (_, example) => {
  const [url, fix] = example();
  const answer = await wary.text('webmcp_open_page', { url });
  expect(answer).toMatch(/^unavailable: Can't open/);
  expect(answer).toContain(fix);
});

test('it is refused with --cdp, whose browser is not ours to change', async () => {
  const { code, stderr } = await runPagewire(['list', site.origin, '--cdp', site.origin, '--ignore-https-errors']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/--ignore-https-errors.*--cdp/)]);
  await expect(async () => createPagewire({ cdp: [site.origin], ignoreHttpsErrors: true })).rejects.toMatchObject({
    code: 'invalid_input',
  });
});
