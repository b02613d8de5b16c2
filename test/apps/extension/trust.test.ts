// Who gets to know what: sites that are not allowed, pages, and other programs on the port.
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import {
  AGENT_PORTS_PATH,
  createPairingProof,
  EXTENSION_LINK_PATH,
  LINK_VERSION,
} from '../../../src/protocol/pairing.js';
import { newUser } from '../../sources/relay/support.js';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { frame, useExtension } from './support.js';

const world = useExtension();
const secret = () => JSON.parse(readFileSync(join(world.user.folder, 'pairing.json'), 'utf8')).secret;

/** Holds the paired port in pagewire's place, and keeps all that it is sent. `greeting` changes its true one. */
async function holdPort(greeting = {}, claim = {}) {
  const port = Number(world.user.port);
  const [heard, key] = [[], secret()];
  const server = createServer((request, response) => {
    heard.push(request.url, ...request.rawHeaders);
    response.end();
  });
  const sockets = new WebSocketServer({ server }).on('connection', async (socket, request) => {
    const { pathname, searchParams } = new URL(request.url, 'http://host');
    const proof = await createPairingProof(key, {
      role: 'pagewire',
      port,
      challenge: searchParams.get('challenge'),
      ...claim,
    });
    socket.on('message', (data) => {
      const [, channel] = /"type":"document".*"channel":(\d+)/.exec(data) ?? [];
      if (channel) socket.send(`${channel} {"type":"hello","version":1}`);
      heard.push(`${data}`);
    });
    socket.once('message', () =>
      socket.send(pathname === AGENT_PORTS_PATH ? `[${port}]` : '0 {"type":"hello","version":1}'),
    );
    socket.send(JSON.stringify({ version: LINK_VERSION, proof, challenge: 'ours', id: 'test', ...greeting }));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.closeAllConnections();
    server.close();
  });
  return () => heard.join('\n');
}

describe('a site that is not allowed', () => {
  test('runs none of our code, also on another port of an allowed host', async () => {
    const other = await startSite();
    onTestFinished(other.close);
    async function ourScriptsIn(url) {
      const session = await (await world.user.visit(url)).createCDPSession();
      const urls = [];
      session.on('Debugger.scriptParsed', (parsed) => urls.push(parsed.url));
      await session.send('Debugger.enable');
      return urls.filter((each) => each.startsWith('chrome-extension:')).length;
    }
    expect(await ourScriptsIn(world.site.page(''))).toBe(2);
    for (const url of [other.page(''), world.site.page('', world.site.otherSite)])
      expect(await ourScriptsIn(url)).toBe(0);
  });

  test('is in nothing that the extension sends, nor is an allowed frame in it', async () => {
    const { site } = world;
    const heard = await holdPort();
    const hidden = (html = '') =>
      site.page(`<title>hidden</title>${ownRegistry(tool('hidden'))}${html}`, site.otherSite);
    const popup = await world.user.openPopup(
      await world.user.visit(hidden(frame(site.page(native(tool('hidden_frame'))), 'allow="tools"'))),
    );
    await popup.close();
    const page = await world.visit(native(tool('first')) + frame(hidden(), 'allow="tools"'));
    await expect.poll(heard).toContain('"first"');
    await page.goto(hidden());
    await page.goto(site.page(native(tool('last'))));
    await expect.poll(heard).toContain('"last"');
    expect(heard()).not.toMatch(new RegExp(`hidden|${site.otherSite}`));
    expect(new Set(heard().match(/"tabId":\d+/g)).size).toBe(1);
    expect(heard()).not.toContain(secret());
  });
});

describe('a page', () => {
  test("can't read the pairing, or reach the extension", async () => {
    const page = await world.visit('');
    const url = `chrome-extension://${world.user.id}/pairing.json`;
    expect(
      await page.evaluate(
        (address) =>
          fetch(address).then(
            () => 'read',
            () => 'refused',
          ),
        url,
      ),
    ).toBe('refused');
    expect(await page.evaluate('typeof chrome.runtime')).toBe('undefined');
  });

  test("that forges packets speaks only for its own document, and a flood holds up no other tab's call", async () => {
    const { site } = world;
    const victim = await world.visit(native(tool('pay', '() => (window.paid = (window.paid ?? 0) + 1)')));
    const forger = await world.visit(ownRegistry(tool('own')));
    const agent = await world.user.connect();
    await agent.pages();
    await forger.evaluate(
      (url) => {
        const forge = (detail) => performance.dispatchEvent(new CustomEvent('pagewire-extension-out', { detail }));
        const messages = [
          { type: 'page', url, title: 'Forged' },
          { type: 'call', id: 1, name: 'pay', input: {} },
          { type: 'tab', tabId: 1, url },
          { type: 'allow', origin: new URL(url).origin },
        ];
        for (let channel = 0; channel < 9; channel++)
          for (const message of messages) forge(`${channel} ${JSON.stringify(message)}`);
        for (let count = 0; count < 20_000; count++) forge('2 {"type":"noise"}');
      },
      site.page('', site.otherSite),
    );
    await expect.poll(agent.pages).toMatchObject([{ url: victim.url() }, { url: forger.url(), title: 'Forged' }]);
    expect(await agent.said('pay')).toBe('1');
    expect(await agent.text('webmcp_list_pages')).not.toContain(site.otherSite);
  });

  test('that bends JSON and Promise later is still read', async () => {
    await world.visit(
      native(tool('list', '() => [1, 2]')) + script('Array.prototype.toJSON = () => "bent"; JSON = Promise = null'),
    );
    expect(await (await world.user.connect()).text('list')).toBe('[1,2]');
  });
});

describe('another program on the port', () => {
  const popupText = async () => (await world.user.openPopup(await world.visit(native(tool('private'))))).text;

  test.each([
    ['without the secret', { proof: 'guessed' }, {}],
    ['with a proof that it has from a pagewire on another port', {}, { port: 1 }],
    ["with the extension's own kind of proof", {}, { role: 'extension' }],
  ])('%s gets nothing', async (_, greeting, claim) => {
    const heard = await holdPort(greeting, claim);
    await expect.poll(await popupText()).toContain('Not paired');
    expect(heard()).not.toMatch(/proof|private|localhost/);
  });

  test.each([
    [1, 'The extension is older than pagewire'],
    [-1, 'pagewire is older than the extension'],
  ])('of another version (%d) has the popup say which side to update', async (difference, words) => {
    const heard = await holdPort({ version: LINK_VERSION + difference });
    await expect.poll(await popupText()).toContain(words);
    expect(heard()).not.toContain('private');
  });
});

test('a new secret ends the links of the old', async () => {
  const heard = await holdPort();
  await expect.poll(heard).toContain('"ready"');
  const page = await world.visit('');
  const popup = await world.user.openPopup(page);
  rmSync(join(world.user.env.HOME, '.pagewire/relay-key-1'));
  expect((await world.user.run()).stdout).toContain('paired anew');
  await expect.poll(popup.text).toContain('Not paired');
});

describe('pagewire', () => {
  /** Speaks in the extension's place. Gives how it was answered. */
  async function knock({
    path = EXTENSION_LINK_PATH,
    origin = `chrome-extension://${'a'.repeat(32)}`,
    key = secret(),
    version = LINK_VERSION,
  } = {}) {
    const port = Number(world.user.port);
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}?challenge=ours`, { origin });
    onTestFinished(() => socket.terminate());
    const [greeting] = await once(socket, 'message').catch((error) => [error]);
    if (greeting instanceof Error) return greeting.message;
    const proof = await createPairingProof(key, { role: 'extension', port, challenge: JSON.parse(greeting).challenge });
    socket.send(JSON.stringify({ version, proof, id: 'test' }));
    return Promise.race(['message', 'close'].map((type) => once(socket, type).then(() => type)));
  }

  test('takes only the paired extension', async () => {
    const agent = await world.user.connect();
    await agent.pages();
    for (const path of [EXTENSION_LINK_PATH, AGENT_PORTS_PATH]) {
      expect(await knock({ path, origin: world.site.origin })).toContain('403');
      expect(await knock({ path, key: 'guessed' })).toBe('close');
      expect(await knock({ path })).toBe('message');
    }
  });

  test('says which side to update', async () => {
    const agent = await world.user.connect();
    await agent.pages();
    expect(await knock({ version: LINK_VERSION - 1 })).toBe('close');
    await expect.poll(agent.stderr).toContain('The extension is older than this pagewire. Run "pagewire extension"');
    await knock({ version: LINK_VERSION + 1, path: AGENT_PORTS_PATH });
    await expect.poll(agent.stderr).toContain('Update pagewire');
  });

  test('of another user gets no tab, and says how to pair', async () => {
    await world.visit(native(tool('private')));
    const agent = await world.user.connect([], { env: newUser() });
    await expect.poll(() => agent.text('webmcp_list_pages')).toMatch(/"pages":\[\].*not paired/);
    expect(agent.stderr().match(/not paired/g)).toHaveLength(1);
  });
});
