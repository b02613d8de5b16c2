import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROVIDER_NAMES, scriptModel } from '../../support/model.js';
import { CHAT_SCRIPT, chatTests, PAGE_SCRIPT, register } from './chat.js';

const { site, open, visit } = await chatTests({ reusesTab: true });
const ECHO = PAGE_SCRIPT + register("{ name: 'echo', execute: (input) => input }");
const PAY =
  PAGE_SCRIPT + register("{ name: 'pay', title: 'Pay', annotations: { destructiveHint: true } }", "{ name: 'look' }");

test('the script is at most 78 KB gzipped', () => {
  expect(gzipSync(readFileSync('dist/pagewire.chat.js')).length).toBeLessThanOrEqual(78_000);
});

test.each(PROVIDER_NAMES)(
  '%s: text and calls survive a stream that is split at every byte, or anywhere',
  async (provider) => {
    const { model, send, page, runs } = await open(ECHO, [], { provider });
    const word = fc.string({ unit: 'grapheme', maxLength: 5 }).map((text) => `茶${text}🍵`);
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 9 });
    await fc.assert(
      fc.asyncProperty(word, fc.array(word, { minLength: 1, maxLength: 3 }), sizes, async (text, words, sizes) => {
        await page.evaluate('runs = []; document.querySelector("pagewire-chat").clear()');
        model.replies = [
          { calls: words.map((word) => ({ name: 'echo', args: { word } })), sizes },
          { text, sizes },
        ];
        expect(await send()).toBe(text);
        expect(await runs()).toEqual(words.map((word) => ['echo', { word }]));
        expect(model.requests.at(-1).results.map(({ text }) => JSON.parse(text).word)).toEqual(words);
      }),
      { numRuns: 8, examples: [['Grüße 🍵', ['茶', '"\n'], [1]]] },
    );
  },
);

test('works on a plain-http host under a strict CSP, and asks for nothing else', async () => {
  site.routes.set('/own.js', {
    type: 'text/javascript',
    body: `violations = [];
      addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective));
      navigator.modelContext = { listTools: () => [{ name: 'time' }], callTool: (name, input) => 'noon' };`,
  });
  const policy =
    "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'";
  const paths = [];
  const replies = [{ calls: [{ name: 'time' }] }, 'It is **noon**. ![](/pixel.png)'];
  const { page, send, texts, model, part } = await open('<script src="/own.js"></script>', replies, {
    at: site.insecure,
    headers: { 'content-security-policy': policy },
    prepare: (page) => page.on('request', (request) => paths.push(new URL(request.url()).pathname)),
  });
  await send();
  expect([await texts('call-result'), await texts('assistant')]).toEqual([['noon'], ['It is noon. ']]);
  expect(await page.evaluate('[isSecureContext, violations]')).toEqual([false, []]);
  expect(await page.$eval(part('panel'), (panel) => getComputedStyle(panel).display)).toBe('flex');
  expect(
    paths
      .slice(1)
      .filter((path) => path !== '/favicon.ico')
      .sort(),
  ).toEqual(['/dist/pagewire.chat.js', model.path, model.path, '/own.js']);
});

test('with no endpoint it says how to set one, and keeps what was typed', async () => {
  const { page, texts, send, type, part } = await visit(site.page(`${CHAT_SCRIPT}<pagewire-chat></pagewire-chat>`));
  expect(await texts('notice')).toEqual([expect.stringContaining('endpoint="')]);
  await expect(send()).rejects.toThrow('No model is set');
  await type('Hello');
  expect([await page.$eval(part('input'), ({ value }) => value), await texts('message')]).toEqual(['Hello', []]);
  await page.$eval('pagewire-chat', (chat) => chat.setAttribute('endpoint', '/later'));
  expect(await texts('notice')).toEqual([]);
});

test('a card shows each call with its state and result, and events tell the site', async () => {
  const listen = `<script>events = []; for (const type of ['message', 'call']) addEventListener('pagewire-' + type, ({ detail }) => events.push(detail))</script>`;
  const calls = [{ name: 'echo', args: { html: '<img src=x>' } }, { name: 'missing' }];
  const { send, texts, page, inside } = await open(ECHO + listen, [{ calls }, 'Done.']);
  await send();
  expect([await texts('call-name'), await texts('call-state')]).toEqual([
    ['echo', 'missing'],
    ['Done', 'Failed'],
  ]);
  expect([(await texts('call-result'))[0], await page.$(inside('img'))]).toEqual([
    '{\n  "html": "<img src=x>"\n}',
    null,
  ]);
  expect(await page.evaluate('events')).toMatchObject([
    { role: 'user', text: 'Go' },
    { name: 'echo', state: 'running', input: { html: '<img src=x>' } },
    { name: 'missing', state: 'failed' },
    { name: 'echo', state: 'done', result: '{"html":"<img src=x>"}' },
    { role: 'assistant', text: 'Done.' },
  ]);
});

test('a destructive tool waits on a card with its arguments, while others run', async () => {
  const calls = [{ name: 'pay', args: { to: 'a\u202eb' } }, { name: 'look' }];
  const chat = await open(PAY, [{ calls }, { calls: [{ name: 'pay' }] }, 'Done.'], { attributes: 'launcher' });
  const answer = chat.send();
  await expect.poll(() => chat.texts('call-state')).toEqual(['Needs your approval', 'Done']);
  expect([await chat.isShown('call-arguments'), (await chat.texts('call-arguments'))[0]]).toEqual([
    true,
    '{\n  "to": "a\\u202eb"\n}',
  ]);
  expect(await chat.runs()).toEqual([['look', {}]]);
  await chat.click('allow');
  await expect.poll(() => chat.texts('call-state')).toEqual(['Done', 'Done', 'Needs your approval']);
  await chat.click('deny');
  await answer;
  expect(await chat.runs()).toEqual([
    ['look', {}],
    ['pay', { to: 'a\u202eb' }],
  ]);
  expect(chat.model.requests[2].results[0].text).toContain('the person said no');
});

test.each([
  [' Always ', 'look', 'Needs your approval'],
  ['misspelt', 'look', 'Needs your approval'],
  ['never', 'pay', 'Done'],
])('confirm="%s" leaves %s as "%s"', async (rule, name, state) => {
  const { type, texts } = await open(PAY, [{ calls: [{ name }] }, 'Done.'], { attributes: `confirm="${rule}"` });
  await type();
  await expect.poll(() => texts('call-state')).toEqual([state]);
});

test("Stop aborts a running tool's signal, and the next message is accepted", async () => {
  const hang =
    "{ name: 'hang', execute: (_, { signal }) => new Promise(() => { signal.onabort = () => runs.push('aborted') }) }";
  const { type, texts, click, send, runs } = await open(PAGE_SCRIPT + register(hang), [
    { calls: [{ name: 'hang' }] },
    'Fine.',
  ]);
  await type();
  await expect.poll(runs).toHaveLength(1);
  await click('stop');
  expect(await send('Never mind')).toBe('Fine.');
  expect([await texts('call-state'), (await runs())[1]]).toEqual([['Stopped'], 'aborted']);
});

test("a tool's time limit is the site's to set", async () => {
  const hang = register("{ name: 'hang', execute: () => new Promise(() => {}) }");
  const { send, texts } = await open(PAGE_SCRIPT + hang, [{ calls: [{ name: 'hang' }] }, 'Slow.'], {
    attributes: 'timeout="0.05"',
  });
  await send();
  expect(await texts('call-result')).toEqual([expect.stringContaining('time limit of 0.05 s')]);
});

test('a cut stream, a 401 and a 429 each offer Retry, which runs no tool again', async () => {
  const replies = [
    { calls: [{ name: 'echo' }] },
    { text: 'Half of the answer', cutAt: 3 },
    { status: 401 },
    { status: 429 },
    'Whole.',
  ];
  const { type, texts, click, runs } = await open(ECHO, replies);
  await type();
  for (const words of ['connection was lost', 'refused access', 'rate limit']) {
    await expect.poll(() => texts('notice')).toEqual([expect.stringContaining(words)]);
    await click('retry');
  }
  await expect.poll(() => texts('assistant')).toEqual(['Whole.']);
  expect([await runs(), await texts('notice')]).toEqual([[['echo', {}]], []]);
});

test('the person is told of the cap on turns, and can go on', async () => {
  const again = { calls: [{ name: 'echo' }] };
  const { send, texts, click, model } = await open(ECHO, [again, again, 'Done.'], { attributes: 'max-turns="2"' });
  await send();
  expect([await texts('notice'), model.requests.length]).toEqual([
    [expect.stringMatching(/limit of steps.*Continue/)],
    2,
  ]);
  await click('retry');
  await expect.poll(() => texts('assistant')).toEqual(['Done.']);
});

test('messages that are sent at once are answered in turn, also when the element is moved', async () => {
  const { page } = await open('', ['One.', 'Two.']);
  const answers = await page.$eval('pagewire-chat', (chat) => {
    const both = Promise.all([chat.send('1'), chat.send('2')]);
    document.body.prepend(chat);
    return both;
  });
  expect(answers).toEqual(['One.', 'Two.']);
});

test('the keyboard alone opens, writes, sends and closes, and an IME keeps its Enter', async () => {
  const shortcuts = '<script>keys = []; onkeydown = ({ key }) => keys.push(key)</script>';
  const { page, texts, isShown, model, focused } = await open(shortcuts, ['Hello.'], { attributes: 'launcher' });
  const { keyboard } = page;
  expect(await isShown('panel')).toBe(false);
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await keyboard.type('a');
  await keyboard.down('Shift');
  await keyboard.press('Enter');
  await keyboard.up('Shift');

  const cdp = await page.createCDPSession();
  await cdp.send('Input.imeSetComposition', { text: 'ちゃ', selectionStart: 2, selectionEnd: 2 });
  await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await cdp.send('Input.insertText', { text: '茶' });
  expect(await texts('user')).toEqual([]);
  await keyboard.press('Enter');
  await expect.poll(() => texts('assistant')).toEqual(['Hello.']);
  expect([model.requests[0].turns[0].text, await focused()]).toEqual(['a\n茶', 'input']);
  await keyboard.press('Escape');
  expect([await isShown('panel'), await focused()]).toEqual([false, 'button launcher']);
  expect(await page.evaluate('keys')).not.toContain('a');
});

test('a screen reader gets names, and each answer once, when it is whole', async () => {
  const { page, type, texts, model, inside } = await open('', [{ text: 'A whole answer.', holdAt: 2 }]);
  const announced = () => page.$eval(inside('[role=status]'), (status) => status.textContent);
  await type();
  await expect.poll(() => texts('assistant')).toEqual(['A whole']);
  expect(await announced()).toBe('');
  model.release();
  await expect.poll(announced).toBe('A whole answer.');
  const flat = ({ role, name, children = [] }) => [`${role}: ${name}`, ...children.flatMap(flat)];
  await expect
    .poll(async () => flat(await page.accessibility.snapshot({ interestingOnly: false })))
    .toEqual(
      expect.arrayContaining([
        'region: Assistant',
        'log: Assistant',
        'article: You',
        'textbox: Message',
        'button: Send',
      ]),
    );
});

test('labels, properties, parts and the dark scheme change its looks', async () => {
  const style =
    '<style>pagewire-chat { --pagewire-accent: rgb(1, 2, 3) } ::part(title) { color: rgb(4, 5, 6) }</style>';
  const { page, part, texts, send } = await open(style, [{ status: 429 }], {
    attributes: 'label-send="Senden" label-rate-limited="Später"',
  });
  const styleOf = (name, key) => page.$eval(part(name), (each, key) => getComputedStyle(each)[key], key);
  await page.$eval('pagewire-chat', (chat) => void Object.assign(chat, { labels: { title: 'Hilfe' } }));
  await send().catch(() => {});
  expect([await texts('send'), await texts('title'), await texts('notice')]).toEqual([
    ['Senden'],
    ['Hilfe'],
    [expect.stringMatching(/^Später/)],
  ]);
  expect([await styleOf('send', 'backgroundColor'), await styleOf('title', 'color')]).toEqual([
    'rgb(1, 2, 3)',
    'rgb(4, 5, 6)',
  ]);
  await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
  expect(await styleOf('panel', 'backgroundColor')).toBe('rgb(20, 22, 26)');
  await page.$eval('pagewire-chat', (chat) => chat.setAttribute('theme', 'light'));
  expect(await styleOf('panel', 'backgroundColor')).toBe('rgb(255, 255, 255)');
});

test('the module takes a custom provider that was set before it loaded', async () => {
  const { send, texts } = await visit(
    site.page(`<pagewire-chat></pagewire-chat>
      <script>document.querySelector('pagewire-chat').provider = async function* ({ messages }) { yield 'You said '; yield messages[0].text; };</script>
      <script type="module" src="/dist/chat.js"></script>`),
  );
  expect([await texts('notice'), await send('hi')]).toEqual([[], 'You said hi']);
});

test.each([
  ['page', PAGE_SCRIPT + CHAT_SCRIPT],
  ['chat', CHAT_SCRIPT + PAGE_SCRIPT],
])('both scripts work with the %s script first', async (_, scripts) => {
  const draft =
    "<form><input name=a></form><script>pagewire.draftForm(document.forms[0], { name: 'draft', description: 'A form' })</script>";
  const pay = register("{ name: 'pay', annotations: { destructiveHint: true } }");
  const model = scriptModel(site, 'openai', [{ calls: [{ name: 'draft', args: { a: 'b' } }, { name: 'pay' }] }]);
  const { page, type, texts } = await visit(
    site.page(`${scripts}${draft}${pay}<pagewire-chat endpoint="${model.path}"></pagewire-chat>`),
  );
  expect(await page.evaluate('Object.keys(pagewire).sort()')).toEqual(['draftForm', 'followFrame', 'offerTools']);
  await type();
  await expect.poll(() => texts('call-state')).toEqual(['Filled in for you to submit', 'Needs your approval']);
});

test('a long id is shown exactly, and so are the characters that entities stand for', async () => {
  const order = register(`{ name: 'order', execute: () => '{"id":12345678901234567891,"sum":1.10}' }`);
  const text = 'Tea &amp; cake, &euro;5&mdash;&check; ![a &amp; b](x) &notes; `&amp;`\n\n<div>R&amp;D</div>';
  const { type, texts } = await open(PAGE_SCRIPT + order, [{ calls: [{ name: 'order' }] }, text], {
    headers: { 'content-security-policy': "require-trusted-types-for 'script'" },
  });
  await type();
  await expect.poll(() => texts('assistant')).toEqual(['Tea & cake, €5—✓ [a & b] &notes; &amp;<div>R&D</div>']);
  expect(await texts('call-result')).toEqual(['{\n  "id": 12345678901234567891,\n  "sum": 1.10\n}']);
});

test('the modules load on a server', async () => {
  expect(Object.keys(await import('../../../dist/chat.js')).sort()).toEqual(['PagewireChat', 'draftForm']);
  expect(Object.keys(await import('../../../dist/agent.js')).sort()).toEqual([
    'Agent',
    'ModelError',
    'PagewireError',
    'anthropic',
    'langserve',
    'openai',
    'responses',
  ]);
});
