// A saved tool fails when the site refuses a step's own request, or the step's handler throws.
import { describe, expect, test } from 'vitest';
import { useExtension } from '../../apps/extension/support.js';
import { counted } from '../../automation/calls.js';
import { click, fill, press, wait, withPageAccess } from '../../automation/steps.js';
import { script } from '../../support/pages.js';
import { BROWSER_FLAGS, runPagewire } from '../../support/pagewire.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { fileOf, sharedSaver, withSaving, write } from './support.js';

const agent = sharedSaver([], { reusesTab: true });
const STEPS = [click('Send'), click('Next')];
const NEXT = `<button onclick="this.after('Went on')">Next</button>`;
const sending = (code) => `<button id="send">Send</button>${NEXT}${script(`send.onclick = async () => { ${code} }`)}`;
const answering = (status, origin) => agent.site.page({ status, body: 'An answer' }, origin);
const post = (url) => `fetch('${url}', { method: 'POST', mode: 'no-cors' })`;

async function save(html, steps = STEPS) {
  const { url } = await agent.visit(html);
  await agent.save('chore', url, steps);
  return url;
}

test.each([
  [
    'a DELETE',
    () => sending(`fetch('${answering(403)}?key=k', { method: 'DELETE' })`),
    /DELETE \S+page-\d+ got HTTP 403/,
  ],
  [
    'an XMLHttpRequest',
    () => sending(`const x = new XMLHttpRequest(); x.open('PUT', '${answering(500)}'); x.send()`),
    /PUT .* 500/,
  ],
  [
    'a request after another',
    () => sending(`await (await fetch('${answering(200)}')).text(); ${post(answering(422))}`),
    /POST .* 422/,
  ],
  [
    'a broken connection',
    () => sending(post(agent.site.page(({ socket }) => socket.destroy()))),
    /POST .* failed with net::/,
  ],
  [
    'a form',
    () => `<form method="post" action="${agent.site.page({ status: 500, body: NEXT })}"><button>Send</button></form>`,
    /POST .* 500/,
  ],
  [
    'a form whose answer is empty',
    () => `<form method="post" action="/nowhere"><button>Send</button></form>`,
    /POST \S+nowhere/,
  ],
  [
    'a request from code that is loaded on demand',
    () => sending(`await import('${agent.site.page({ type: 'text/javascript', body: '' })}'); ${post(answering(410))}`),
    /POST .* 410/,
  ],
  [
    'a handler that throws',
    () => `<button onclick="missing()">Send</button>${NEXT}`,
    /handler threw "missing is not defined"/,
  ],
  [
    'a handler that rejects later',
    () => sending(`await fetch('${answering(200)}'); throw new Error('Sold out')`),
    /threw "Sold out"/,
  ],
  [
    'a form that the browser finds invalid',
    () => `<form><label>Guest <input name="elements" required></label><button><b>Send</b></button></form>${NEXT}`,
    /did not submit the form, because the field "Guest" is invalid: "Please fill/,
  ],
  [
    'a confirmation that gets Cancel',
    () => sending(`if (confirm('Sure?')) ${post(answering(200))}`),
    /answered Cancel/,
  ],
  ['a prompt that gets Cancel', () => sending(`await fetch('${answering(200)}'); prompt('Why?')`), /answered Cancel/],
])('%s fails the tool, which says what ran', async (_, page, cause) => {
  await save(page());
  const [lead, summary] = (await agent.fail('chore')).split('\n');
  expect(lead).toMatch(/^The tool failed after step 1 of 2 \(click "Send"\)/);
  expect(lead).toMatch(cause);
  expect(summary).toContain('Step 1 ran. Step 2 did not run.');
});

test("a refused request comes with the server's reason", async () => {
  await save(sending(post(agent.site.page({ status: 422, type: 'text/plain', body: 'No region' }))));
  expect(await agent.fail('chore')).toMatch(/POST \S+ 422: "No region"/);
});

test('a save that the last step starts after a pause is waited for, and the command exits with 1', async () => {
  const html = `<input aria-label="Note" oninput="clearTimeout(self.timer); timer = setTimeout(() => ${post(answering(409))}, 500)">`;
  const url = await save(html, [fill('Note', 'Hello')]);
  const { code, stderr } = await runPagewire(['call', url, 'chore', '--site-tools', agent.folder, ...BROWSER_FLAGS]);
  expect(stderr).toMatch(/got HTTP 409\.\nStep 1 ran\./);
  expect(code).toBe(1);
});

test("failed reads, beacons, other sites, and the page's own polling and errors are only notes", async () => {
  const refusing = answering(500);
  // The polling ends a while after the click, since each step would wait its longest for the page to be still.
  const background =
    script(`const polls = [() => ${post(refusing)}.then(() => { throw new Error('Poll') }), () => missing()];
    const timers = polls.map((poll) => setInterval(poll, 50));
    (function poll() { ${post(refusing)}; timers[2] = setTimeout(poll, 50) })();
    onclick = () => setTimeout(() => timers.forEach(clearTimeout), 500)`);
  const code = `fetch('${refusing}'); navigator.sendBeacon('${refusing}'); ${post(answering(500, agent.site.otherSite))};
    fetch('${answering(200, agent.site.otherSite)}'); await ${post(answering(200))}`;
  await save(sending(code) + background);
  const answer = await agent.run('chore');
  expect(answer).toMatch(/All 2 steps are done[\s\S]*New errors in the console[\s\S]*Failed to fetch\n +at send/);
  expect(answer).not.toContain('tracker');
});

test.each([
  ['a question after the request', () => sending(`await ${post(answering(200))}; confirm('Add another?')`)],
  [
    'a form that its handler empties',
    () => `<form><input required value="Ana"><button onclick="form[0].value = ''">Send</button></form>${NEXT}`,
  ],
  [
    "a page's own look at an unfinished form",
    () =>
      `<form><input required><button onclick="form.checkValidity(); setTimeout(() => form.checkValidity()); return false">Send</button></form>${NEXT}`,
  ],
  [
    'a button that skips validation',
    () =>
      `<form onsubmit="checkValidity(); return false"><input required><button formnovalidate>Send</button></form>${NEXT}`,
  ],
])('%s is no failure', async (_, page) => {
  await save(page());
  expect(await agent.run('chore')).toMatch(/^All 2 steps are done\.\n\n/);
});

test('in webmcp_act, an invalid form and a canceled dialog are told with their steps', async () => {
  await agent.visit(
    `<form><input aria-label="Mail" type="email"><button>Save</button></form>${sending("confirm('Sure?')")}`,
  );
  const answer = await agent.act(fill('Mail', 'ana'), press('Enter'), click('Send'), click('Next'));
  expect(answer).toMatch(/^All 4 steps are done\.\nStep 2: .*"Mail" is invalid.*\nStep 3: .*answered Cancel\.\n\n/);
});

test('a request that is sent again after a 401, and a form whose redirect is not found, are no failures', async () => {
  const statuses = [401, 200];
  const api = agent.site.page((_, response) => response.writeHead(statuses.shift()).end());
  const form = agent.site.page({ status: 303, headers: { location: answering(404) }, body: '' });
  await save(
    `${sending(`await ${post(api)}; await ${post(api)}`)}<form method="post" action="${form}"><button>Finish</button></form>`,
    [click('Send'), click('Finish')],
  );
  await agent.run('chore');
  expect(statuses).toEqual([]);
});

describe('through the extension', () => {
  const world = useExtension({ flags: ['--page-access'] });

  test("a refused request fails the tool, and the page's own navigation stops it", async () => {
    const { site, user } = world;
    const folder = temporaryFolder();
    const next = site.page(sending(post(site.page({ status: 503, body: '' }))));
    const url =
      site.page(`<button onclick="setTimeout(() => (location = '${next}'))">Open</button><button onclick="self.isDue = true">Stay</button>
      ${script(`setInterval(() => self.isDue && !(isDue = false) && location.assign('${next}'), 70)`)}`);
    write(folder, 'send.json', fileOf('send', url, [click('Open'), ...STEPS]));
    write(folder, 'stay.json', fileOf('stay', url, [click('Stay'), ...STEPS]));
    await user.visit(url);
    const saver = withSaving(await user.connect(['--page-access', 'act', '--site-tools', folder]), folder);
    await saver.pages();
    expect(await saver.fail('send')).toMatch(/after step 2 of 3 .* got HTTP 503/);
    expect(await saver.fail('stay')).toContain('navigated by itself');
  });

  test("a call that times out while another agent has the tab's debugger did not run", async () => {
    const { url, requests } = counted(world.site);
    const tab = await world.visit(`<button onclick="fetch('${url}')">Pay</button>`);
    const connect = async (...flags) => withPageAccess(await world.user.connect(['--page-access', 'act', ...flags]));
    const [first, second] = [await connect(), await connect('--timeout', '1')];
    await Promise.all([first.pages(), second.pages()]);
    const working = first.act(click('Pay'), wait('Receipt'));
    await expect.poll(() => requests, { timeout: 10_000 }).toHaveLength(1);
    expect(await second.failure(click('Pay'))).toMatch(/^unavailable: .* so it did not run/);
    await tab.evaluate('document.body.append("Receipt")');
    await working;
    await first.read();
    expect(requests).toHaveLength(1);
  });
});
