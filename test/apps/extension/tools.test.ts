// What an agent finds and calls through the extension.
import { describe, expect, test } from 'vitest';
import { REGISTRIES } from '../../page/support.js';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { frame, useExtension } from './support.js';

describe.each(REGISTRIES)('with %s', (_, webmcp) => {
  const world = useExtension({ webmcp, allow: ({ origin, otherSite }) => [origin, otherSite] });
  const agent = world.useAgent();

  test("the first list has an open tab's tools of every kind, under a strict CSP", async () => {
    const { site } = world;
    const code = `document.modelContext.registerTool(${tool('standard')}); navigator.modelContext.registerTool(${tool('older')});
      window.__webmcp = { tools: [${tool('own')}] }`;
    const body = `<title>Shop</title><script src="${site.page({ type: 'text/javascript', body: code })}"></script>
      <form toolname="form" tooldescription="A form"><input name="q"></form>`;
    const policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
    const page = await world.visit({ body, headers: { 'content-security-policy': policy } });
    const late = await world.user.connect();
    expect(await late.names()).toEqual(['form', 'older', 'own', 'standard']);
    for (const name of ['standard', 'older', 'own']) expect(await late.text(name)).toBe(`${name} ran`);
    expect(await late.pages()).toEqual([{ page: 1, url: page.url(), title: 'Shop', tools: 4 }]);
  });

  test('frames of every kind offer theirs, as far as the permissions policy lets them', async () => {
    const { site } = world;
    const deep = frame(site.page(native(tool('deep'))), 'allow="tools"');
    const answer = await agent.open(
      site.page(`${frame(site.page(ownRegistry(tool('same'))))}
        ${frame(site.page(native(tool('cross')) + deep, site.otherSite), 'allow="tools"')}
        ${frame(site.page(ownRegistry(tool('denied')), site.otherSite))}
        <iframe srcdoc="${native(tool('inline'))}"></iframe><iframe id="empty"></iframe><div></div>
        ${script(`empty.contentWindow.eval("document.modelContext.registerTool(${tool('blank')})");
          document.querySelector('div').attachShadow({ mode: 'closed' }).innerHTML =
            '${frame(site.page(native(tool('shadowed')), site.otherSite), 'allow="tools"')}'`)}`),
    );
    const names = ['blank', 'cross', 'deep', 'inline', 'same', 'shadowed'];
    expect(answer.structuredContent.tools.map(({ name }) => name).sort()).toEqual(names);
    for (const name of names) expect(await agent.text(name)).toBe(`${name} ran`);
  });

  test('a registration that is refused is told, also beside tools that were not', async () => {
    const { hints } = (await agent.open(world.site.page(native(tool('fine'), tool('add to cart'))))).structuredContent;
    expect(hints).toEqual([expect.stringMatching(/add to cart.*refuses its name/)]);
  });

  test('a page without tools says why', async () => {
    const { site } = world;
    const body = frame(site.page('', site.otherSite)) + script('missing()');
    const { hints } = (await agent.open(site.page({ body, status: 404 }))).structuredContent;
    for (const cause of ['HTTP 404', 'missing is not defined', 'needs allow="tools"'])
      expect(hints.join()).toContain(cause);
  });

  test('a call that navigates answers with the next page, in the same page number', async () => {
    const { site } = world;
    const data = '<script type="application/ld+json">{"found":3}</script>';
    const slow = site.page((_, response) =>
      setTimeout(() => response.writeHead(200, { 'content-type': 'text/html' }).end(data + native(tool('pay'))), 900),
    );
    const start = site.page(`<form toolname="search" tooldescription="Searches" toolautosubmit action="${slow}"></form>
      ${native(
        tool('leave', `() => { location = '${slow}'; return 'leaving' }`),
        tool('vanish', `() => { location = '${slow}'; return new Promise(() => {}) }`),
      )}`);
    for (const [name, said] of [
      ['leave', 'leaving'],
      ['vanish', '"found":3'],
      ['search', '"found":3'],
    ]) {
      const { page } = (await agent.open(start)).structuredContent;
      const text = await agent.text(name);
      for (const part of [said, slow, 'Tools there now: pay.']) expect(text).toContain(part);
      expect(await agent.pages()).toMatchObject([{ page, tools: 1 }]);
      await agent.call('webmcp_close_page', { page });
    }
  });

  test('a new route, a navigation that comes to nothing, and one that the person makes during a call', async () => {
    const { site } = world;
    const page = await agent.visit(
      native(
        tool(
          'route',
          `() => { history.pushState(0, '', '/basket'); setTimeout(() => document.modelContext.registerTool(${tool('pay')}), 20); return 'moved' }`,
        ),
        tool('nowhere', `() => { location = '${site.page({ status: 204, body: '' })}'; return 'stayed' }`),
        tool('hang', '() => new Promise(() => { window.isHanging = true })'),
      ),
      ['route', 'nowhere', 'hang'],
    );
    expect(await agent.text('route')).toMatch(/^moved\n.*went to \S+\/basket.*New tools on this page: pay/s);
    expect(await agent.text('nowhere')).toBe('stayed');
    const hanging = agent.text('hang');
    await page.waitForFunction('window.isHanging');
    await page.goto(site.page(''));
    expect(await hanging).toMatch(/^outcome_unknown: /);
  });

  test('a form is left for the person, unless the user lets it be submitted', async () => {
    const form = `<form toolname="order" tooldescription="Orders"
      onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('ordered'))"><input name="tea"><button></button></form>`;
    await agent.visit(form, ['order']);
    const bold = await world.user.connect(['--submit-forms']);
    expect(await bold.said('order', { tea: 'green' })).toBe('ordered');
    expect(await agent.text('order', { tea: 'black' })).toMatch(/person|user/);
  });
});

describe('opening pages', () => {
  const world = useExtension();
  const tabs = () =>
    world.user.evaluate(async () => {
      const groups = await chrome.tabGroups.query({});
      const all = await chrome.tabs.query({});
      return all
        .filter(({ url }) => url?.startsWith('http'))
        .map(({ active, groupId }) => ({ active, group: groups.findIndex(({ id }) => id === groupId) }));
    });

  test("each agent's tabs open behind, in a group of its own, and close with it", async () => {
    const url = world.site.page(native(tool('hello')));
    const own = await world.user.visit(url);
    await own.evaluate(
      "addEventListener('blur', () => { window.wasLeft = true }); document.onvisibilitychange = () => { window.wasLeft = true }",
    );
    const [first, second] = [await world.user.connect(), await world.user.connect()];
    await Promise.all([first.open(url), first.open(url)]);
    const { page } = (await second.open(url)).structuredContent;
    expect(await own.evaluate('window.wasLeft')).toBeUndefined();
    const [person, a, b, c] = await tabs();
    expect([person, a.active, b.active, c.active]).toEqual([{ active: true, group: -1 }, false, false, false]);
    expect([a.group === b.group, a.group === c.group, c.group >= 0]).toEqual([true, false, true]);

    for (const other of [1, 2])
      expect(await second.text('webmcp_close_page', { page: other })).toMatch(/^denied: .*own tab/);
    expect(await second.text('webmcp_close_page', { page })).toContain('closed');
    await first.close();
    expect(await tabs()).toEqual([person]);
  });

  test("a killed agent's tabs close too, but not one that the person opened from them", async () => {
    const url = world.site.page(`<a href="${world.site.page('')}">More</a>`);
    const own = await world.visit('');
    const agent = await world.user.connect();
    await agent.open(url);
    const agents = await (await world.user.browser.waitForTarget((target) => target.url() === url)).page();
    await agents.bringToFront();
    await agents.click('a', { button: 'middle' });
    await expect.poll(async () => (await tabs()).filter(({ group }) => group >= 0)).toHaveLength(2);
    await own.bringToFront();
    expect(await agent.text('webmcp_close_page', { page: 3 })).toMatch(/^denied: /);
    process.kill(agent.pid, 'SIGKILL');
    await expect.poll(tabs).toEqual([
      { active: true, group: -1 },
      { active: false, group: -1 },
    ]);
  });

  describe('what an address leads to', () => {
    const agent = world.useAgent(['--allow-scheme', 'file']);

    test('a site that is not allowed is refused with the fix, and is never asked for', async () => {
      let requests = 0;
      const url = world.site.page((_, response) => response.end(`${++requests}`), world.site.otherSite);
      expect(await agent.text('webmcp_open_page', { url })).toMatch(
        /^denied: http:\/\/127\S+ is not .*"Allow this site"/,
      );
      expect(await agent.text('webmcp_open_page', { url: `file://${world.user.folder}/pairing.json` })).toMatch(
        /^denied: .*only http/,
      );
      expect(requests).toBe(0);
    });

    test('a redirect to a login elsewhere is left to the person, and its site is not named', async () => {
      const { site } = world;
      const through = (location) => site.page({ status: 302, headers: { location }, body: '' });
      const text = await agent.text('webmcp_open_page', { url: through(site.page('Log in', site.otherSite)) });
      expect(text).toMatch(/^denied: .*sign in/);
      expect(text).not.toContain('127.0.0.1');
      expect(await agent.pages()).toEqual([]);

      const back = site.page(
        script(`setTimeout(() => { location = '${site.page(native(tool('home')))}' }, 200)`),
        site.otherSite,
      );
      expect((await agent.open(through(back))).structuredContent.tools).toMatchObject([{ name: 'home' }]);
    });

    test('a sign-in that a script sends elsewhere and straight back is waited for', async () => {
      const { site } = world;
      const home = site.page(native(tool('home')));
      const leave = `location = '${site.page(script(`setTimeout(() => { location = '${home}' }, 200)`), site.otherSite)}'`;
      expect((await agent.open(site.page(script(leave)))).structuredContent).toMatchObject({
        url: home,
        tools: [{ name: 'home' }],
      });
      await agent.open(site.page(native(tool('sign_in', `() => { ${leave} }`))));
      expect(await agent.text('sign_in')).toMatch(
        new RegExp(`${home}.*the tab that was page.*Tools there now: home`, 's'),
      );
    });

    test('a page that is busy as it loads is waited for, and one that can have no tools says why', async () => {
      const { site } = world;
      const busy = script(
        'onload = () => setTimeout(() => { for (const end = Date.now() + 1500; Date.now() < end; ); })',
      );
      const dead = site.page((request) => request.socket.destroy());
      const opened = await agent.open(site.page(busy + native(tool('go', `() => { location = '${dead}' }`))));
      expect(opened.structuredContent.tools).toMatchObject([{ name: 'go' }]);
      expect(await agent.text('go')).toContain('shows its error page');
      const sandboxed = site.page({ body: '', headers: { 'content-security-policy': 'sandbox allow-scripts' } });
      expect((await agent.open(sandboxed)).structuredContent.hints.join()).toContain('sandbox');
    });

    test('an address that gives no page leaves no tab behind', async () => {
      expect(await agent.text('webmcp_open_page', { url: world.site.page({ status: 204, body: '' }) })).toContain(
        'the server gave no page',
      );
      const url = world.site.page((request) => request.socket.destroy());
      expect(await agent.text('webmcp_open_page', { url })).toMatch(/^unavailable: Can't open .*error page/);
      expect(await tabs()).toEqual([]);
    });
  });

  test('of two tabs with one tool, the one that the person used last gets the call', async () => {
    const [first] = [
      await world.visit(native(tool('who', "() => 'first'"))),
      await world.visit(native(tool('who', "() => 'second'"))),
    ];
    const agent = await world.user.connect();
    expect(await agent.said('who')).toBe('second');
    await first.bringToFront();
    await expect.poll(() => agent.said('who')).toBe('first');
  });

  test("one agent's new tab takes none of another's calls", async () => {
    const agents = [await world.user.connect(), await world.user.connect()];
    for (const [index, agent] of agents.entries())
      await agent.open(world.site.page(native(tool('whose', `() => ${index}`))));
    for (const round of [0, 1]) {
      if (round) await world.user.stopWorker();
      expect(await Promise.all(agents.map((agent) => agent.said('whose')))).toEqual(['0', '1']);
    }
  });

  test('without the debugger, page access names the fix', async () => {
    await world.visit('Text');
    const agent = await world.user.connect(['--page-access', 'read']);
    await agent.pages();
    expect(await agent.text('webmcp_read_page')).toContain('pagewire extension --page-access');
  });
});
