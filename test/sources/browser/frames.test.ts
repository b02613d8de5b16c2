import { describe, expect, test } from 'vitest';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const frame = (src, attributes = '') => `<iframe src="${src}" ${attributes}></iframe>`;

describe('with native WebMCP', () => {
  const bridge = sharedBridge();

  test.each([
    ['same-origin', 'origin'],
    ['cross-site', 'otherSite'],
  ])("a %s frame's tools are in the answer that opens its page", async (_, origin) => {
    const child = bridge.site.page(native(tool(`n_${origin}`)) + ownRegistry(tool(`o_${origin}`)), bridge.site[origin]);
    for (let round = 0; round < 2; round++) {
      const { tools } = await bridge.visit(frame(child, 'allow="tools"'));
      expect(tools.map(({ name }) => name).sort()).toEqual([`n_${origin}`, `o_${origin}`]);
      expect(await bridge.text(`n_${origin}`)).toBe(`n_${origin} ran`);
      expect(await bridge.text(`o_${origin}`)).toBe(`o_${origin} ran`);
    }
  });

  test('a srcdoc frame', async () => {
    await bridge.visit(`<iframe srcdoc="${ownRegistry(tool('inline'))}"></iframe>`);
    expect(await bridge.text('inline')).toBe('inline ran');
  });

  test('an empty frame that its parent fills', async () => {
    await bridge.visit(`<iframe></iframe>${script(`frames[0].document.modelContext.registerTool(${tool('filled')})`)}`);
    await expect.poll(bridge.names).toEqual(['filled']);
    expect(await bridge.text('filled')).toBe('filled ran');
  });

  test('a frame that its parent touches before it loads does not crash', async () => {
    const child = bridge.site.page(native(tool('touched')) + ownRegistry(tool('touched_own')));
    await bridge.visit(frame(child) + script('frames[0].document.title'));
    expect(await bridge.names()).toEqual(['touched', 'touched_own']);
  });

  test('an isolated frame that a service worker serves', async () => {
    const headers = { 'content-type': 'text/html', 'document-isolation-policy': 'isolate-and-credentialless' };
    const answer = `new Response(${JSON.stringify(native(tool('isolated')))}, ${JSON.stringify({ headers })})`;
    bridge.site.routes.set('/sw/worker.js', {
      type: 'text/javascript',
      body: `onfetch = (event) => event.respondWith(${answer});`,
    });
    await bridge.visit(
      `<iframe></iframe>${script(`navigator.serviceWorker.register('/sw/worker.js').then(({ installing }) => {
        installing.onstatechange = ({ target }) => { if (target.state === 'activated') frames[0].location = '/sw/page'; };
      });`)}`,
    );
    await expect.poll(bridge.names).toEqual(['isolated']);
    expect(await bridge.text('isolated')).toBe('isolated ran');
  });

  test('a cross-origin frame without allow="tools" is hidden by every route, and the hint says why', async () => {
    const legacy = script(
      `navigator.modelContext.registerTool(${tool('legacy')}); __webmcp = { tools: [${tool('own')}] };`,
    );
    const { tools, hints } = await bridge.visit(
      frame(bridge.site.page(native(tool('n')) + legacy, bridge.site.otherSite)),
    );
    expect(tools).toEqual([]);
    expect(hints.join()).toContain('allow="tools"');
  });

  test('one name in two frames gives two tools', async () => {
    const child = bridge.site.page(native(tool('same', `() => 'child'`)));
    await bridge.visit(native(tool('same', `() => 'parent'`)) + frame(child));
    const answers = await Promise.all((await bridge.names()).map((name) => bridge.text(name)));
    expect(answers.sort()).toEqual(['child', 'parent']);
  });

  test.each(['origin', 'otherSite'])('a removed frame takes its tools and settles its calls (%s)', async (origin) => {
    const child = bridge.site.page(
      native(tool(`hang_${origin}`, `() => new Promise(() => parent.postMessage('remove', '*'))`)),
      bridge.site[origin],
    );
    await bridge.visit(
      frame(child, 'allow="tools"') +
        native(tool('stay')) +
        script(`onmessage = () => document.querySelector('iframe').remove();`),
    );
    expect(await bridge.text(`hang_${origin}`)).toMatch(/^outcome_unknown/);
    await expect.poll(bridge.names).toEqual(['stay']);
    expect(await bridge.text('stay')).toBe('stay ran');
  });

  test('a frame that moves between processes keeps being followed', async () => {
    const { site } = bridge;
    const stops = [site.otherSite, site.origin, site.otherSite].map((origin, n) =>
      site.page(ownRegistry(tool(`stop${n}`)), origin),
    );
    const send = tool('send', `({ url }) => { document.querySelector('iframe').src = url; }`);
    await bridge.visit(`<iframe allow="tools"></iframe>${native(send)}`);
    for (const [n, url] of stops.entries()) {
      await bridge.call('send', { url });
      await expect.poll(bridge.names).toEqual(['send', `stop${n}`]);
      expect(await bridge.text(`stop${n}`)).toBe(`stop${n} ran`);
    }
  });

  test('a pop-up is a page of its own', async () => {
    const popup = bridge.site.page(
      native(tool('popped')) + script(`navigator.modelContext.registerTool(${tool('popped_old')})`),
    );
    await bridge.visit(native(tool('pop', `() => { open('${popup}', '', 'popup'); }`)));
    await bridge.call('pop');
    await expect.poll(bridge.names).toEqual(['pop', 'popped', 'popped_old']);
  });
});

describe('with WebMCP off', () => {
  const bridge = sharedBridge(['--browser-arg=--disable-features=WebMCP']);

  test('a cross-origin frame has tools only if its allow attribute gives it them', async () => {
    const attributes = {
      bare: '',
      camera: 'allow="camera"',
      none: `allow="tools 'none'"`,
      self: `allow="tools 'self'"`,
      listed: 'allow="camera; tools"',
      star: 'allow="tools *"',
    };
    const widget = (name) =>
      bridge.site.page(ownRegistry(tool(name, `() => 'modelContext' in document`)), bridge.site.otherSite);
    await bridge.visit(
      Object.entries(attributes)
        .map(([name, attribute]) => frame(widget(name), attribute))
        .join(''),
    );
    expect(await bridge.names()).toEqual(['listed', 'star']);
    for (const name of ['listed', 'star']) expect(await bridge.text(name)).toBe('false');
  });
});
