import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { withLimits } from '../support/limits.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp, textOf } from '../support/pagewire.js';
import { freePort } from '../support/site.js';
import { testMocks } from './mock-cases.js';
import { click, fill, sharedAgent, wait, withPageAccess } from './steps.js';

const agent = sharedAgent([], { reusesTab: true, env: withLimits({ MAX_KEPT_BODY_LENGTH: 30_000, MAX_REPORTS: 10 }) });

const network = async (input, client = agent) => textOf(await client.call('webmcp_read_network', input));
const json = (status, value, headers) => ({ status, type: 'application/json', body: JSON.stringify(value), headers });
const serve = (routes) => {
  for (const [path, route] of Object.entries(routes)) agent.site.routes.set(path, route);
};
/** A button whose handler awaits `code`, and then shows "`name` done". */
const button = (name, code) =>
  `<button id="${name}">${name}</button>${script(
    `document.getElementById('${name}').onclick = async ({ target }) => { try { ${code} } catch {} target.after('${name} done'); };`,
  )}`;
const run = (name, client = agent) => client.act(click(name), wait(`${name} done`));
/** The latest request that matches, whole. */
const whole = async (query) => network({ request: (await network({ query })).match(/^r\d+/gm)?.at(-1) ?? query });

beforeAll(() =>
  serve({
    '/save': json(422, { error: 'region is required' }),
    '/fine': json(200, { stock: 41 }),
    '/weak': json(400, { errors: { password: ['is too short'] }, message: 'hunter2x is not allowed' }),
  }),
);

describe('the reason for a failure', () => {
  test("is told once, by a step or a page's own tool, also for a response that the page never reads", async () => {
    serve({
      '/crash': {
        status: 500,
        headers: { 'cache-control': 'no-store' },
        body: '<style>p{}</style><h1>No table "teas"</h1>',
      },
    });
    await agent.visit(
      button('Save', `await fetch('/save', { method: 'PUT' }); await fetch('/crash'); console.error('own message')`) +
        button('Other', '') +
        button('Last', '') +
        native(tool('save', `async () => (await fetch('/save', { method: 'PUT' })).status`)),
    );
    const answer = await run('Save');
    expect(answer).toMatch(
      /^Failed requests:\nr\d+ PUT \/save 422: {"error":"region is required"}\nr\d+ GET \/crash 500: "No table \\"teas\\""$/m,
    );
    expect(answer).toContain('own message');
    expect(answer).not.toContain('Failed to load');
    expect(await run('Other')).not.toMatch(/422|500/);

    expect(await agent.text('webmcp_call_tool', { name: 'save' })).toMatch(
      /untrusted content:\nr\d+ PUT \/save 422: .*region is required/,
    );
    expect(await run('Last')).not.toContain('422');
  });

  test('names the cause where CORS or the network is at fault', async () => {
    const { otherSite } = agent.site;
    const closed = `http://127.0.0.1:${await freePort()}`;
    const calls = [`'${otherSite}/save'`, `'${otherSite}/fine', { method: 'PUT' }`, `'${closed}/x'`];
    await agent.visit(button('Load', calls.map((each) => `await fetch(${each}).catch(() => {});`).join('')));
    const answer = await run('Load');
    expect(answer).toContain(
      `GET ${otherSite}/save blocked by CORS: the response (422) has no Access-Control-Allow-Origin header\n`,
    );
    expect(answer).toContain(
      `PUT ${otherSite}/fine blocked by CORS: the response to its OPTIONS preflight (200) has no Access`,
    );
    expect(answer).toContain(`GET ${closed}/x failed: the connection was refused`);
    expect(answer).not.toContain('New errors in the console');
  });

  test("is in a navigation's answer, where data comes before pictures and repeats are counted", async () => {
    const pictures = [1, 2, 3, 4, 5, 6].map((number) => `<img src="/missing-${number}.png">`).join('');
    const send = script(
      `for (const _ of [1, 2]) { const xhr = new XMLHttpRequest(); xhr.open('POST', '/save', false); xhr.send(); }`,
    );
    const answer = textOf(await agent.call('webmcp_navigate', { to: agent.site.page(pictures + send) }));
    expect(answer).toContain('POST /save 422 (the last of 2): {"error":"region is required"}');
    expect(answer).toContain('(2 more are left out.)');
  });

  test('is in the answer that opens a page, and not in the next', async () => {
    const send = script(`const xhr = new XMLHttpRequest(); xhr.open('PUT', '/save', false); xhr.send();`);
    const { notes } = await agent.visitInNewTab(send + button('Other', ''));
    expect(notes.join('\n')).toMatch(/while the page loaded.*\nr2 PUT \/save 422: .*region is required/);
    expect(await run('Other')).not.toContain('Failed');
  });

  test('is given on a site that may not be debugged, masked, and none of its requests is listed', async () => {
    const body = `JSON.stringify({ password: 'hunter2x' })`;
    await agent.visit(
      button('Join', `await fetch('/weak?token=t0p-secret', { method: 'POST', body: ${body} })`),
      agent.site.insecure,
    );
    expect(await run('Join')).toContain(
      '\nPOST /weak?token=(not logged) 400: {"errors":{"password":["is too short"]},"message":"(not logged) is not allowed"}',
    );
    expect(await network()).toContain('--page-access debug');
    const frame = agent.site.page(
      script(`fetch('/save?framed').finally(() => parent.postMessage('', '*'))`),
      agent.site.insecure,
    );
    await agent.visit(`${script(`onmessage = () => document.body.append('framed')`)}<iframe src="${frame}"></iframe>`);
    await agent.act(wait('framed'));
    const list = await network({ query: 'intranet' });
    expect(list).toContain('Matches of "intranet": none.');
    expect(list).toContain('where debugging is not allowed are left out');
  });
});

describe('webmcp_read_network', () => {
  test('lists the requests of the page, its frames and workers, over redirects and navigations', async () => {
    const code = (body) => ({ type: 'text/javascript', body });
    serve({
      '/list/moved': (_, response) => response.writeHead(302, { location: '/fine?list-moved' }).end(),
      '/list/app.js': code(''),
      '/list/outer.js': code(
        `new Worker('/list/inner.js').onmessage = () => fetch('/fine?list-outer').then((r) => r.text()).then(postMessage)`,
      ),
      '/list/inner.js': code(`fetch('/fine?list-inner').then((r) => r.text()).then(postMessage)`),
    });
    const frame = agent.site.page(
      script(`fetch('/fine?list-frame').then((r) => r.text()).then(() => parent.postMessage('', '*'))`),
      agent.site.otherSite,
    );
    await agent.visit(
      `<script src="/list/app.js"></script>${button(
        'Go',
        `await new Promise((done) => { new Worker('/list/outer.js').onmessage = done; });
      await (await fetch('/list/moved')).text();
      await new Promise((done) => { onmessage = done; document.body.append(Object.assign(document.createElement('iframe'), { src: '${frame}' })); });`,
      )}`,
    );
    // The end of a worker's script is reported only to the worker, so a step that waited for it would never see one.
    expect(await run('Go')).not.toMatch(/outer\.js|still/);
    await agent.visit('Elsewhere', agent.site.otherSite);
    await agent.visit('Back');
    const list = await network();
    expect(list).toMatch(
      /^r\d+ GET \/list\/moved 302 \[fetch, \d+ ms, redirects to (r\d+)\]\n\1 GET \/fine\?list-moved 200 \[fetch, 12 B, \d+ ms\]$/m,
    );
    expect(list).toContain('/fine?list-inner 200 [fetch of a worker, 12 B');
    expect(list).toContain('/fine?list-outer 200 [fetch of a worker, 12 B');
    expect(list).toContain(`${frame} 200 [document of a frame`);
    expect(list).toContain('/fine?list-frame 200 [fetch of a frame');
    expect(list).toMatch(/Static files that loaded well, which only a query lists: \d+\./);
    expect(list).not.toMatch(/app\.js|Recording began/);
    expect(await network({ query: 'SCRIPT list/app 2xx' })).toMatch(/: 1\.[\s\S]*GET \/list\/app\.js 200/);
    for (const query of ['list-moved', 'list-inner'])
      expect(await whole(query)).toContain('Response body:\n{"stock":41}');
  });

  test('shows a request whole but for its credentials, which a query does not find either', async () => {
    serve({
      '/login': json(
        200,
        { user: 'ana', access_token: 'fresh-t0ken' },
        { 'set-cookie': 'sid=c00kie-value; HttpOnly; Path=/login' },
      ),
    });
    const send = `await (await fetch('/login?api_key=k3y-in-url&page=2', { method: 'POST', headers: { authorization: 'Bearer k3y-of-app' }, body: 'user=ana&password=hunter2' })).text();`;
    const map = { version: 3, sources: ['account.ts'], names: [], mappings: 'AAIA' };
    const code = `async function logIn() { ${send} }\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
    const src = agent.site.page({ type: 'text/javascript', body: code });
    const caller = agent.site.page({ type: 'text/javascript', body: 'function start() { return logIn(); }' });
    await agent.visit(
      `<script src="${src}"></script><script src="${caller}?token=scr1pt-t0ken"></script>${button('In', 'await logIn(); await start();')}`,
    );
    await run('In');
    const shown = await whole('POST /login');
    expect(shown).not.toMatch(/t0ken|c00kie|k3y|hunter2/);
    for (const line of [
      '/login?api_key=(not logged)&page=2',
      'authorization: Bearer (not logged)',
      '\ncookie: sid=(not logged)',
      'set-cookie: sid=(not logged); HttpOnly; Path=/login',
      'Request body:\nuser=ana&password=(not logged)',
      '{"user":"ana","access_token":"(not logged)"}',
    ])
      expect(shown).toContain(line);
    expect(shown).toMatch(/^Sent from:\nat logIn \(\S*account\.ts:5:1\)\nat start \(\S+token=\(not logged\):1:\d+\)$/m);
    expect(await network({ query: 'user=ana' })).toMatch(
      /POST \/login.* ms, sent "user=ana&password=\(not logged\)"\]/,
    );
    for (const query of ['api_key=k3y', 'password=hunter2']) expect(await network({ query })).toContain(': none.');
  });

  test("keeps a form's body after its navigation, gives a long body in parts and describes a binary one", async () => {
    const long = Array.from({ length: 5000 }, (_, row) => `row ${row}`).join('\n');
    serve({
      '/long': { type: 'text/plain', body: long },
      '/binary': { type: 'application/octet-stream', body: Buffer.from([0, 255, 1]) },
      '/posted': 'Thanks',
    });
    const upload = `const body = new FormData(); body.set('tea', 'Sencha'); body.set('pin', '4711'); await (await fetch('/binary', { method: 'POST', body })).arrayBuffer();`;
    await agent.visit(`${button('Get', `await (await fetch('/long')).text(); ${upload}`)}
      <form method="post" action="/posted"><input name="tea" value="Assam"><input type="password" name="password" value="hunter2"><input type="password" name="p" aria-label="Code"><button>Send</button></form>`);
    await run('Get');
    expect(await whole('/binary')).toMatch(
      /Sencha[\s\S]*name="pin"\s+\(not logged\)[\s\S]*Response body: binary, 3 B\./,
    );
    const [request] = /^r\d+/m.exec(await network({ query: '/long' }));
    let text = '';
    for (let offset: string | undefined = '0'; offset; ) {
      const [{ text: part }] = (await agent.call('webmcp_read_network', { request, offset })).content;
      text += part.slice(part.indexOf('\n\n') + 2);
      offset = /^A part .* Go on with offset (\d+)/.exec(part)?.[1];
    }
    expect(text.endsWith(`Response body:\n${long}`)).toBe(true);
    await agent.act(fill('Code', 'gr33n & tea'), click('Send'));
    expect(await whole('/posted')).toContain('Request body:\ntea=Assam&password=(not logged)&p=(not logged)\n');
    expect(await whole('/long')).toContain('Response body: not available.');
  });

  test('masks a password that no step has typed, under any name', async () => {
    const fillIn = (value) => `const [form] = document.forms; form.p.value = '${value}';`;
    const post = `await fetch('/fine?quiet', { method: 'POST', body: JSON.stringify({ p: form.p.value }) })`;
    await agent.visit(
      `<form method="post" action="/fine?form"><input name="u" value="ana"><input type="password" name="p"></form>${native(
        tool('post', `async () => { ${fillIn('f1rst word')} ${post}; }`),
        tool('submit', `() => { ${fillIn('s3cond word')} form.submit(); }`),
      )}`,
    );
    for (const name of ['post', 'submit']) await agent.call(name);
    expect(await whole('?quiet')).toContain('Request body:\n{"p":"(not logged)"}\n');
    expect(await whole('?form')).toContain('Request body:\nu=ana&p=(not logged)\n');
  });

  test('gives the messages of a WebSocket and an event stream', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    const sockets = new WebSocketServer({ server }).on('connection', (socket) =>
      socket.on('message', () => {
        socket.send(Buffer.from([0, 1]));
        socket.close();
      }),
    );
    onTestFinished(() => {
      sockets.close();
      server.close();
    });
    await once(server, 'listening');
    serve({
      '/events': (_, response) =>
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: stock\ndata: 41\n\n'),
    });
    await agent.visit(
      button(
        'Open',
        `const socket = new WebSocket('ws://127.0.0.1:${server.address().port}/live');
        socket.onopen = () => socket.send('{"join":"teas","token":"s0cket-token"}');
        await new Promise((done) => { socket.onclose = done; });
        await new Promise((done) => new EventSource('/events').addEventListener('stock', done));`,
      ),
    );
    await run('Open');
    expect(await whole('websocket')).toMatch(
      /101 \[websocket, 2 messages[\s\S]*sent: {"join":"teas","token":"\(not logged\)"}\n\d+ ms, received: \(binary, 2 B\)/,
    );
    expect(await whole('/events')).toMatch(/still open[\s\S]*received "stock": 41/);
  });

  test('lists once what a Content Security Policy blocks', async () => {
    const send = `await fetch('/fine?csp-fetch').catch(() => {}); const xhr = new XMLHttpRequest(); xhr.open('GET', '/fine?csp-xhr'); await new Promise((done) => { xhr.onerror = done; xhr.send(); });`;
    await agent.visit({ headers: { 'content-security-policy': "connect-src 'none'" }, body: button('Try', send) });
    expect(await run('Try')).toContain("connect-src 'none'");
    expect(
      (await network({ query: 'csp- failed' })).match(/csp-\w+ blocked by the page's Content Security Policy/g),
    ).toHaveLength(2);
  });

  test('takes an id as models write it, and says what is wrong with another', async () => {
    for (const request of [1, '1', ' R1 '])
      expect(await network({ request, query: '', offset: 0 })).toMatch(/^r1 GET /);
    expect(await network({ request: '/save' })).toContain("is no request's id. Give one such as r3");
    expect(await network({ request: 'r9999' })).toContain('has no request r9999');
    expect(await network({ request: 'r1', offset: 99_999 })).toContain('Give an offset below that');
  });
});

describe('webmcp_mock', () => testMocks(agent));

describe('under a rule on sites', () => {
  let limited;
  beforeAll(async () => {
    const env = withLimits({ MAX_LOGGED_REQUESTS: 4, MAX_LISTED_REQUESTS: 3 });
    limited = withPageAccess(await connectMcp(['--page-access', 'debug', '--allow-site', 'localhost'], { env }));
  });
  afterAll(() => limited.close());

  test('a body from another site is withheld, and the list says what it has dropped', async () => {
    serve({ '/open': json(403, { error: 'private words' }, { 'access-control-allow-origin': '*' }) });
    const send = `for (const n of [1, 2, 3, 4]) await fetch('/fine?' + n); await fetch('${agent.site.otherSite}/open');`;
    await limited.open(agent.site.page(button('Ask', send)));
    expect(await run('Ask', limited)).toContain('/open 403 (its body is from a site that is not allowed)');
    expect(await network({ request: 'r6' }, limited)).toContain('Response body: not shown');
    const list = await network({}, limited);
    expect(list).toContain('Older requests that are no longer kept: 2.');
    expect(list).toContain('Earlier ones that are left out: 1. Give offset 3');
    expect((await network({ offset: 3 }, limited)).match(/^r\d+/gm)).toEqual(['r3']);
    expect(await network({ request: 'r1' }, limited)).toContain('r1 is no longer kept');
  });
});
