// Reading and acting, over the extension's debugger. test/automation/contract.test.ts has what works as over CDP.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { counted } from '../../automation/calls.js';
import { click, fill, referenceOf, upload, withPageAccess } from '../../automation/steps.js';
import { native, script, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { scratchFolder, temporaryFolder } from '../../support/temporary-folder.js';
import { addAccount, frame, useExtension } from './support.js';

const BUTTON = `<button onclick="document.body.append(event.isTrusted ? 'Pressed' : 'Faked')">Go</button>`;

function withAgent(world) {
  return async (...flags) => {
    const agent = withPageAccess(await world.user.connect(['--page-access', 'act', ...flags]));
    await agent.pages();
    return agent;
  };
}

describe('with --page-access', () => {
  const world = useExtension({ flags: ['--page-access', 'act'] });
  const connect = withAgent(world);
  const attached = () =>
    world.user.evaluate(async () => {
      const tabs = await chrome.tabs.query({ url: 'http://localhost/*' });
      const asks = tabs.map(({ id: tabId }) => chrome.debugger.sendCommand({ tabId }, 'Target.getTargetInfo'));
      return (await Promise.allSettled(asks)).filter(({ status }) => status === 'fulfilled').length;
    });

  test("pagewire's own default is still none, and the debugger is on only from the first read until the agent leaves", async () => {
    await world.visit(native(tool('hello')));
    expect(await (await world.user.connect()).text('webmcp_read_page')).toMatch(/^denied: .*--page-access/);
    const agent = await connect();
    await agent.call('hello');
    expect(await attached()).toBe(0);
    await agent.read();
    expect(await attached()).toBe(1);
    await agent.close();
    await expect.poll(attached).toBe(0);
  });

  test('an error outlasts a flood, and a server that does not answer is named', async () => {
    const flood = `console.error('buried'); for (let n = 0; n < 2100; n++) console.log('tick')`;
    await world.visit(`<button onclick="${flood}">Bury</button><a href="${world.site.page(() => {})}">Report</a>`);
    const agent = await connect('--navigation-timeout', '1.5');
    expect(await agent.act(click('Bury'))).toContain('[error] buried');
    expect(await agent.failure(click('Report'))).toContain(
      `The server at ${world.site.origin} gave no answer in 1.5 s`,
    );
    expect(await agent.read()).toContain('Bury');
    expect(await agent.text('webmcp_open_page', { url: world.site.page(() => {}) })).toContain('no answer in 1.5 s');
  });

  test('two agents take turns at one tab, and a reference never outlasts a turn wrongly', async () => {
    await world.visit(BUTTON);
    const agents = [await connect(), await connect()];
    const readings = await Promise.all([...agents, ...agents].map((agent) => agent.read()));
    for (const reading of readings) expect(reading).toContain('button "Go"');
    const button = referenceOf(await agents[0].read(), 'button "Go"');
    await agents[1].read();
    expect(await agents[0].failure(click(button))).toMatch(/[Rr]ead/);
    expect(await agents[0].act(click('Go'))).toContain('Pressed');
  });

  describe('for one agent', () => {
    const folder = scratchFolder();
    const agent = withPageAccess(
      world.useAgent(['--page-access', 'act', '--accept-dialogs', '--allow-upload', folder]),
    );

    test("the console has the document's earlier and later messages, and references outlast reading it", async () => {
      const page = await agent.visit(BUTTON + script('console.log("early", { a: 1 })'));
      const button = referenceOf(await agent.read(), 'button "Go"');
      expect(await agent.text('webmcp_read_console')).toMatch(/early.*a: 1/);
      await page.evaluate('console.error("later")');
      expect(await agent.text('webmcp_read_console')).toMatch(/early.*later/s);
      expect(await agent.act(click(button))).toContain('Pressed');
      await agent.call('webmcp_navigate', { to: world.site.page(script('console.warn("next")')) });
      const next = await agent.text('webmcp_read_console');
      expect([/next/.test(next), /early|later/.test(next)]).toEqual([true, false]);
    });

    test.each(['of another site', 'of the same site'])('a frame %s that is not allowed is left out', async (kind) => {
      const home = await startSite();
      onTestFinished(home.close);
      const origin = kind === 'of another site' ? home.otherSite : home.origin;
      const inner = home.page(
        `<body style="background: #f00">hidden ${BUTTON}${script('console.log("hidden")')}`,
        origin,
      );
      const page = await agent.visit(frame(inner, 'style="width: 90vw; height: 90vh"'));
      const reading = await agent.read();
      expect(reading).toContain(`A frame from ${origin}, which the pagewire extension leaves out`);
      expect(reading + (await agent.text('webmcp_read_console'))).not.toContain('hidden');
      await agent.failure(click('Go'));
      const { data } = (await agent.call('webmcp_screenshot')).content.find(({ type }) => type === 'image');
      const green = await page.evaluate(async (base64) => {
        const image = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${base64}`)).blob());
        const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
        context.drawImage(image, 0, 0);
        return context.getImageData(200, 200, 1, 1).data[1];
      }, data);
      expect(green).toBeGreaterThan(100);
    });

    test('no click, address or history takes the tab to a site that is not allowed', async () => {
      const { site } = world;
      const { url, requests } = counted(site, 'hidden', site.otherSite);
      const page = await world.user.visit(site.page('', site.otherSite));
      const earlier = page.url();
      await page.goto(site.page(`<a href="${url}">Away</a>`));
      await expect.poll(agent.pages).toHaveLength(1);
      expect(await agent.failure(click('Away'))).toMatch(/allowed with the pagewire extension. The tab stayed/);
      expect(await agent.text('webmcp_navigate', { to: url })).toMatch(/^denied: .*pagewire extension/);
      const back = await agent.text('webmcp_navigate', { to: 'back' });
      expect(back).toMatch(/^denied: /);
      expect(back).not.toContain(new URL(earlier).host);
      expect(requests).toEqual([]);

      // The person can go where they like, and the debugger does not come along.
      await page.goto(url);
      expect(await agent.text('webmcp_read_page')).toMatch(/^unknown_page: /);
      await page.goBack();
      await expect.poll(agent.pages).toHaveLength(1);
      expect(await attached()).toBe(0);
    });

    test('it goes on after the worker was stopped', async () => {
      await agent.visit(BUTTON);
      await agent.read();
      await world.user.stopWorker();
      expect(await agent.act(click('Go'))).toContain('Pressed');
    });

    test('a worker that stops during a step leaves no debugger behind to hold up the person', async () => {
      const page = await agent.visit(BUTTON);
      const acting = agent.failure(click('Go'), { do: 'wait', value: 'Never' });
      await page.waitForFunction('document.body.innerText.includes("Pressed")');
      await world.user.stopWorker();
      expect(await acting).toContain('may or may not');
      await expect.poll(attached).toBe(0);
      expect((await page.goto(world.site.page('', world.site.otherSite))).ok()).toBe(true);
    });

    test('the wrappers that a stopped worker has left in a page go at the next step', async () => {
      const page = await agent.visit(
        BUTTON + script('kept = [requestAnimationFrame, MessagePort.prototype.postMessage]'),
      );
      const isRestored = () =>
        page.evaluate('kept[0] === requestAnimationFrame && kept[1] === MessagePort.prototype.postMessage');
      const acting = agent.failure(click('Go'), { do: 'wait', value: 'Never' });
      await page.waitForFunction('document.body.innerText.includes("Pressed")', { polling: 50 });
      await world.user.stopWorker();
      await acting;
      expect(await isRestored()).toBe(false);
      await expect.poll(() => agent.text('webmcp_read_page')).toContain('Pressed');
      await agent.act(click('Go'));
      await expect.poll(isRestored).toBe(true);
    });

    test("in a tab that it has worked, a tool's dialog is the call's, and a page that wants to stay closes unseen", async () => {
      const own = await agent.visit('');
      const html =
        BUTTON +
        native(tool('ask', "() => confirm('Sure?')")) +
        script('onbeforeunload = (event) => event.preventDefault()');
      const { page } = (await agent.open(world.site.page(html))).structuredContent;
      await agent.act(click('Go'));
      expect(await agent.text('ask')).toMatch(/^true\n.*answered OK/s);
      expect(await agent.text('webmcp_close_page', { page })).toContain('"closed"');
      expect(await own.evaluate('document.visibilityState')).toBe('visible');
    });

    test('uploads, dialogs and links to new tabs', async () => {
      writeFileSync(join(folder, 'tea.txt'), 'green');
      const slow = world.site.page((_, response) =>
        setTimeout(() => response.writeHead(200, { 'content-type': 'text/html' }).end(native(tool('there'))), 700),
      );
      await agent.visit(`<input type="file" aria-label="File" onchange="files[0].text().then((text) => document.body.append(text))">
      <button onclick="document.body.append(confirm('Sure?') ? 'Agreed' : 'Refused')">Ask</button>
      <a href="${slow}" target="_blank">More</a> <a href="${world.site.page('', world.site.otherSite)}" target="_blank">Away</a>`);
      expect(await agent.act(upload('File', 'tea.txt'), { do: 'wait', value: 'green' })).toContain('green');
      expect(await agent.act(click('Ask'))).toContain('Agreed');
      expect(await agent.act(click('Away'))).toMatch(/opened a new tab. http:\S+ is not among/);
      expect(await agent.act(click('More'))).toMatch(/opened page \d+.*there/s);
    });
  });

  test('saved tools and custom tools of the kind page run, and one of the kind cdp says what it needs', async () => {
    const folder = temporaryFolder();
    const custom = (kind, body) =>
      `{ kind: '${kind}', match: { url_patterns: ['*://*/*'] }, tool: { name: 'of_${kind}', inputSchema: { type: 'object' } }, execute: ${body} }`;
    writeFileSync(
      join(folder, 'tools.js'),
      `[${custom('page', '() => document.title')}, ${custom('cdp', "() => js('1')")}]`,
    );
    const page = await world.visit(`<title>Tea</title>${BUTTON}`);
    const agent = await connect('--site-tools', folder);
    const recipe = {
      name: 'go',
      description: 'Goes.',
      url: page.url(),
      inputSchema: { type: 'object' },
      steps: [click('Go')],
    };
    await agent.call('webmcp_save_tool', recipe);
    expect(await agent.text('go')).toContain('Pressed');
    expect(await agent.said('of_page')).toBe('Tea');
    expect(await agent.text('of_cdp')).toContain('--cdp');
  });
});

describe("with the debugger on, and the browser's own WebMCP", () => {
  const world = useExtension({ webmcp: true, flags: ['--page-access'], downloadBehavior: { policy: 'deny' } });

  test("an agent logs in, in a tab behind the person's, and the answer names the tools of the next page", async () => {
    addAccount(world.site);
    const own = await world.visit('');
    const agent = await withAgent(world)();
    await agent.open(`${world.site.origin}/login`);
    const [user, word] = (await agent.read()).match(/e\d+(?= textbox)/g);
    const answer = await agent.act(fill(user, 'Ana'), fill(word, 'secret'), click('Log in'));
    expect(answer).toContain('Tools there now: orders.');
    expect(await agent.said('orders')).toBe('Ana has 2 orders');
    expect(await agent.text('webmcp_navigate', { to: 'back' })).toContain('Log in');
    expect(
      (await agent.call('webmcp_screenshot')).content.find(({ type }) => type === 'image').data.length,
    ).toBeGreaterThan(1000);
    expect(await own.evaluate('document.visibilityState')).toBe('visible');
  });

  test("the worker sends nothing of other sites' dialogs, consoles, downloads and requests", async () => {
    const { site, user } = world;
    const neighbour = await startSite();
    onTestFinished(neighbour.close);
    const inner = '<iframe srcdoc="x"></iframe>';
    const page = await world.visit(frame(site.page(inner, site.otherSite)) + frame(neighbour.page(inner)));
    page.on('dialog', (dialog) => dialog.accept('hushed'));
    const agent = await withAgent(world)();
    const worker = await user.browser
      .targets()
      .find((target) => target.url().endsWith('/worker.js'))
      .worker();
    await worker.evaluate(() => {
      const { send } = WebSocket.prototype;
      self.sent = '';
      WebSocket.prototype.send = function (text) {
        self.sent += text;
        send.call(this, text);
      };
    });
    await agent.call('webmcp_read_console');
    for (const each of page.frames().slice(1)) await each.evaluate('console.error("hushed"); prompt("hushed")');
    const file = site.page(
      { type: 'application/zip', body: '', headers: { 'content-disposition': 'attachment; filename=hushed.zip' } },
      site.otherSite,
    );
    await (await page.createCDPSession()).send('Page.navigate', { url: `${file}?hushed` });
    for (const each of page.frames().slice(1)) await each.evaluate('fetch("/hushed").catch(() => {})');
    const refused = site.page({ status: 422, type: 'text/plain', body: 'refused', headers: { 'x-own': 'hushed' } });
    await page.evaluate(`document.cookie = 'key=hushed';
      fetch('${refused}', { method: 'PUT', headers: { 'x-own': 'hushed' }, body: 'hushed' })
        .then(() => fetch('${site.page('', site.otherSite)}?hushed', { mode: 'no-cors' }))`);
    await page.evaluate('console.log("public")');
    expect(await agent.text('webmcp_read_console')).toContain('public');
    const sent = await worker.evaluate('sent');
    expect(sent).toContain('javascriptDialogOpening');
    expect(sent).toContain(`"request":{"method":"PUT","url":"${refused}","isSameSite":true}`);
    expect(sent).toContain(`"request":{"method":"GET","url":"${site.otherSite}/…","isSameSite":false}`);
    expect(sent).toContain('"response":{"status":422}');
    expect(sent).not.toContain('hushed');
  });
});

describe('with --page-access read', () => {
  const world = useExtension({ flags: ['--page-access', 'read'] });

  test('the extension refuses to act, whatever pagewire allows', async () => {
    await world.visit(BUTTON);
    const agent = await withAgent(world)();
    expect(await agent.read()).toContain('Go');
    expect(await agent.text('webmcp_act', { steps: [click('Go')] })).toMatch(
      /^denied: .*pagewire extension --page-access act/,
    );
  });
});
