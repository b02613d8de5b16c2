// A coding agent's round in a real Vite and React app. For each of five bugs, the test makes the calls that an agent
// would make, at most three, and they have to name the cause. It then fixes the source, and sees the fix without a reload.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../support/pagewire.js';
import { freePort, startSite } from '../support/site.js';
import { scratchFolder } from '../support/temporary-folder.js';
import { click, fill, STILL_PAGES, wait, withPageAccess } from './steps.js';

const root = realpathSync(scratchFolder());
let [api, vite, agent] = [];

async function startApi() {
  const site = await startSite();
  const type = 'application/json';
  site.routes.set('/api/rates', { type, body: '{"delivery":4}' });
  site.routes.set('/api/orders', { type, body: '[1,2]' });
  site.routes.set('/api/profile', async (request, response) => {
    const { region } = await json(request);
    response.writeHead(region ? 200 : 422, { 'content-type': type });
    response.end(region ? '{}' : '{"error":"region is required"}');
  });
  return site;
}

/** Resolves to the app's address. */
async function startVite() {
  cpSync('test/automation/fixtures/vite-app', root, { recursive: true });
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'), 'junction');
  // The native loader writes no bundle of the configuration into node_modules.
  const args = [resolve('node_modules/vite/bin/vite.js'), '--configLoader', 'native', '--port', await freePort()];
  const env = { ...process.env, NODE_ENV: 'development', NO_COLOR: '1', VITE_API_ORIGIN: api.otherSite };
  vite = spawn(process.execPath, args, { cwd: root, env, stdio: ['pipe', 'pipe', 'pipe'] });
  return new Promise((started, failed) => {
    let output = '';
    for (const stream of [vite.stdout, vite.stderr])
      stream.on('data', (chunk) => {
        output += chunk;
        const [, url] = /Local: +(http\S+)\s/.exec(output) ?? [];
        if (url) started(url);
      });
    vite.on('exit', () => failed(new Error(output)));
  });
}

beforeAll(async () => {
  api = await startApi();
  agent = withPageAccess(await connectMcp([], { env: STILL_PAGES.env }));
  await agent.open(await startVite());
  await agent.act(wait('Tea shop'), fill('Name', 'Ana'));
});

// A reload of the page would have emptied the field.
afterEach(async () => expect(await agent.read()).toMatch(/"Name".*Ana/));

afterAll(async () => {
  await agent?.close();
  if (vite?.kill()) await once(vite, 'exit');
  api?.close();
});

/** Changes a source file. A component's heading changes too, by which the test knows that the hot reload is done. */
function edit(file, bug, fix, heading = 'fixed') {
  const path = join(root, 'src', file);
  const source = readFileSync(path, 'utf8');
  expect(source).toContain(bug);
  writeFileSync(path, source.replace(bug, fix).replace(/\w+(?=<\/h2>)/, heading));
}

test("a refused request: one step gives the server's reason", async () => {
  expect(await agent.act(click('Save'))).toMatch(/PUT \S*\/api\/profile 422.*region is required/);

  edit('Profile.jsx', 'country:', 'region:');
  const answer = await agent.act(wait('Profile, fixed'), click('Save'));
  expect(answer).toContain('Saved Ana');
  expect(answer).not.toContain('422');
});

test('a CORS failure: one step names the request and the missing header', async () => {
  const answer = await agent.act(click('Show rates'));
  expect(answer).toContain(`${api.otherSite}/api/rates`);
  expect(answer).toMatch(/CORS.*Access-Control-Allow-Origin/);

  edit('Rates.jsx', "import.meta.env.VITE_API_ORIGIN.concat('/api/rates')", "'/api/rates'");
  const fixed = await agent.act(wait('Rates, fixed'), click('Show rates'));
  expect(fixed).toContain('Delivery costs 4');
  expect(fixed).not.toContain('CORS');
});

test('an exception in a handler: one step gives its line in the source, also after a hot reload', async () => {
  const first = await agent.act(click('Add Sencha'));
  expect(first).toMatch(/reading 'concat'[\s\S]*src\/Cart\.jsx:6:/);
  expect(first).not.toContain('react-dom');

  edit('Cart.jsx', '    setCart({ items: cart.lines', '    // A wrong fix.\n    setCart({ items: cart.teas', 'retried');
  expect(await agent.act(wait('Cart, retried'), click('Add Sencha'))).toMatch(
    /reading 'concat'[\s\S]*src\/Cart\.jsx:7:/,
  );

  edit('Cart.jsx', 'cart.teas', 'cart.items');
  const answer = await agent.act(wait('Cart, fixed'), click('Add Sencha'));
  expect(answer).toContain('1 in the cart');
  expect(answer).not.toContain('concat');
});

test('an overflow on a phone: emulating one names the element', async () => {
  expect(await agent.text('webmcp_emulate', { device: 'phone' })).toMatch(/scrolls sideways.*banner/);
  expect(await agent.text('webmcp_read_page')).toContain('sideways');

  edit('styles.css', 'width: 600px', 'max-width: 600px');
  await expect.poll(() => agent.text('webmcp_read_page')).not.toContain('sideways');
  await agent.call('webmcp_emulate', { reset: true });
});

test('a missing error state: with a mock, one step shows that the page stays at loading', async () => {
  await agent.call('webmcp_mock', { url: '*/api/orders', status: 500 });
  const answer = await agent.act(click('Show orders'));
  expect(answer).toMatch(/GET \S*\/api\/orders 500/);
  expect(answer).toContain('Loading orders');
  expect(answer).toContain('A mock applied');

  edit('Orders.jsx', ' orders`);', " orders`);\n    else setMessage('The orders could not be loaded');");
  expect(await agent.act(wait('Orders, fixed'), click('Show orders'))).toContain('The orders could not be loaded');
  await agent.call('webmcp_mock', { off: true });
  expect(await agent.act(click('Show orders'))).toContain('2 orders');
});

test("a syntax error: a step that Vite's report blocks names the place, and works again after the fix", async () => {
  edit('Cart.jsx', 'cart.items.concat', 'cart..items.concat', 'broken');
  await agent.act(wait('Unexpected token'));
  expect(await agent.failure(click('Save'))).toMatch(/report of an error: .*src\/Cart\.jsx:7:.*Fix that error/);

  edit('Cart.jsx', 'cart..items', 'cart.items', 'mended');
  expect(await agent.act(wait('Cart, mended'), click('Add Sencha'))).toContain('in the cart');
});
