// A server that takes a request and never answers.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { APPROVAL, answerElicitations, ELICITING_CLIENT } from '../support/elicitation.js';
import { native, script, tool } from '../support/pages.js';
import { sharedBridge } from '../support/shared-bridge.js';
import { click, fill, withPageAccess } from './steps.js';

const folder = mkdtempSync(join(tmpdir(), 'pw-'));
afterAll(() => rmSync(folder, { recursive: true }));
const flags = ['--navigation-timeout', '1.5', '--site-tools', folder];
const agent = withPageAccess(sharedBridge(flags, { clientOptions: ELICITING_CLIENT }));
const DRAFT = '<input aria-label="Draft"><button>Other</button>';

/** An address that is never answered. `methods` has its requests, and `open` counts those that the browser still waits for. */
function silent(origin = agent.site.otherSite) {
  const server = { methods: [], open: 0, named: `The server at ${origin} gave no answer in 1.5 s` };
  server.url = agent.site.page(({ method }, response) => {
    server.methods.push(method);
    server.open++;
    response.on('close', () => server.open--);
  }, origin);
  return server;
}

/** A page that is answered only the first time. */
function onceOnly(html) {
  let count = 0;
  const headers = { 'content-type': 'text/html', 'cache-control': 'no-store' };
  // With an unload handler it is not kept for Back.
  const body = `<!doctype html>${html}${script('onunload = () => {}; navigator.locks.request("a", () => new Promise(() => {}))')}`;
  return agent.site.page((_, response) => count++ || response.writeHead(200, headers).end(body));
}

async function expectUsable(server) {
  await expect.poll(() => server.open).toBe(0);
  expect(await agent.act(fill('Draft', 'still here'))).toContain('still here');
}

test('navigate names the server that a redirect leads to, and the page stays', async () => {
  const server = silent();
  await agent.visit(DRAFT);
  const to = agent.site.page({ status: 302, headers: { location: `${server.url}?key=secret` }, body: '' });
  const answer = await agent.text('webmcp_navigate', { to });
  expect(answer).toContain(`unavailable: Can't open ${to}. ${server.named}`);
  expect(answer).not.toContain('secret');
  await expectUsable(server);
});

test('open_page names the server, and leaves no tab', async () => {
  const server = silent();
  expect(await agent.text('webmcp_open_page', { url: server.url })).toContain(server.named);
  expect(await agent.pages()).toHaveLength(1);
});

test('a form that was stopped may have been acted on, no later step runs, and a reload blames no script', async () => {
  const server = silent();
  await agent.visit(`${DRAFT}<form method="post" action="${server.url}"><button>Pay</button></form>`);
  const answer = await agent.failure(click('Pay'), click('Other'));
  expect(answer).toMatch(/Step 1 of 2/);
  expect(answer).toContain(
    `${server.named}, so pagewire stopped loading. The request sent a form, which the server may`,
  );
  expect(server.methods).toEqual(['POST']);
  await expectUsable(server);
  expect(await agent.text('webmcp_navigate', { to: 'reload' })).toMatch(/^Now showing(?![\s\S]*script)/);
});

test('a step does not run in a page that stayed, when the step before sent it away late', async () => {
  const server = silent();
  const slow = agent.site.page((_, response) => setTimeout(() => response.end(), 150));
  await agent.visit(`<button onclick="fetch('${slow}').then(() => location = '${server.url}')">Next</button>
    <button onclick="this.after('was pressed')">Confirm</button>`);
  expect(await agent.failure(click('Next'), click('Confirm'))).toContain(server.named);
  expect(await agent.read()).not.toContain('was pressed');
});

test('a link in a frame of another site', async () => {
  const server = silent(agent.site.origin);
  const frame = agent.site.page(`<a href="${server.url}">Report</a>`, agent.site.otherSite);
  await agent.visit(`${DRAFT}<iframe src="${frame}"></iframe>`);
  expect(await agent.failure(click('Report'))).toContain(server.named);
  expect(await agent.read()).toContain('link "Report"');
  await expectUsable(server);
});

test('a frame that the page embeds is left to load, and a query names its server', async () => {
  const server = silent();
  await agent.visit(`<button onclick="it.src = '${server.url}'">Show</button><iframe id="it"></iframe>`);
  await agent.act(click('Show'));
  expect(await agent.text('webmcp_read_page', { query: 'tea' })).toContain(
    `could not be searched: (A frame that waits for an answer from the server at ${agent.site.otherSite}.)`,
  );
  expect(server.open).toBe(1);
});

test.each(['reload', 'back'])('%s', async (to) => {
  await agent.open(onceOnly(DRAFT));
  if (to === 'back') await agent.call('webmcp_navigate', { to: agent.site.page(DRAFT) });
  expect(await agent.text('webmcp_navigate', { to })).toMatch(
    /^unavailable: The server at http:\/\/localhost:\d+ gave no/,
  );
  expect(await agent.read()).toContain('Draft');
});

test("the time that the person takes to agree to a reload is not the server's", async () => {
  await agent.visit(`<form method="post" action="${agent.site.page('Ordered')}"><button>Order</button></form>`);
  await agent.act(click('Order'));
  answerElicitations(agent.client, () => pause(2000, APPROVAL));
  expect(await agent.text('webmcp_navigate', { to: 'reload' })).toMatch(/^Now showing(?![\s\S]*no answer)/);
});

test("a page's tool keeps its result, and one that gives none has an unknown outcome", async () => {
  const server = silent();
  await agent.visit(`${DRAFT}${native(tool('answers', `() => { location = '${server.url}'; return 'going'; }`))}
    <form toolname="sends" tooldescription="Sends" toolautosubmit method="post" action="${server.url}"><button>Go</button></form>`);
  expect(await agent.text('answers')).toContain(`going\n${server.named}`);
  expect(await agent.text('sends')).toMatch(/^outcome_unknown: .*gave no answer in 1.5 s.*may have acted on/);
  await expectUsable(server);
});

test('a new tab that waits for its server can be read, and is told of', async () => {
  const server = silent();
  await agent.visit(`<a target="_blank" href="${server.url}">Report</a>`);
  const answers = [await agent.act(click('Report')), await agent.text('webmcp_read_page')];
  expect(answers.join()).toContain(server.named);
  expect(answers[1]).toContain('(The page shows nothing.)');
});

test("a saved tool's start page", async () => {
  const url = onceOnly(DRAFT);
  await agent.open(url);
  await agent.call('webmcp_save_tool', { name: 'chore', description: 'A chore.', url, steps: [click('Other')] });
  expect(await agent.text('webmcp_call_tool', { name: 'chore' })).toMatch(/Can't open .* gave no answer in 1.5 s/);
  expect(await agent.read()).toContain('Draft');
});
