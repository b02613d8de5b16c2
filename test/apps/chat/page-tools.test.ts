import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { CHAT_SCRIPT, chatTests, PAGE_SCRIPT, register } from './chat.js';

const callAll = ({ names }) => ({ calls: names.map((name) => ({ name })) });
const ownRegistry = (name, answer) =>
  `<script>window.__webmcp = { tools: [{ name: '${name}', execute: () => '${answer}' }] }</script>`;
const resultsByName = ({ requests: [{ names }, { results }] }) =>
  Object.fromEntries(names.map((name, index) => [name, results[index].text]));

const REACT_APP = buildSync({
  stdin: {
    resolveDir: '.',
    loader: 'jsx',
    contents: `import { StrictMode, useEffect, useRef, useState } from 'react';
      import { createRoot } from 'react-dom/client';
      function App() {
        const [order, setOrder] = useState({ name: '', size: 's', gift: false });
        const form = useRef();
        useEffect(() => pagewire.draftForm(form.current, { name: 'order', description: 'Draft an order' }), []);
        const set = (key, field = 'value') => ({ target }) => setOrder({ ...order, [key]: target[field] });
        const submit = (event) => { event.preventDefault(); window.sent = order; };
        return <form ref={form} onSubmit={submit}>
          <input id="name" value={order.name} onChange={set('name')} />
          <select name="size" value={order.size} onChange={set('size')}><option>s</option><option>l</option></select>
          <input name="gift" type="checkbox" checked={order.gift} onChange={set('gift', 'checked')} />
          <button>Order</button>
        </form>;
      }
      createRoot(document.querySelector('main')).render(<StrictMode><App /></StrictMode>);`,
  },
  bundle: true,
  jsx: 'automatic',
  write: false,
}).outputFiles[0].text;

describe.each([
  ["the browser's registry", true, ''],
  ["pagewire's registry", false, PAGE_SCRIPT],
])('with %s', async (_, webmcp, library) => {
  const { site, open } = await chatTests({ webmcp });

  test("calls the page's tools, its own registry's, and those of its frames", async () => {
    const tool = (name, answer) => library + register(`{ name: '${name}', execute: () => '${answer}' }`);
    const exposed = `${library}<script>document.modelContext.registerTool(
      { name: 'exposed', description: 'A tool', execute: () => 'other site' }, { exposedTo: ['${site.origin}'] })</script>`;
    const frames = [
      site.page(tool('search', 'frame')),
      site.page(`<iframe src="${site.page(ownRegistry('deep', 'nested frame'))}"></iframe>`),
      site.page(exposed, site.otherSite),
      site.page(tool('private', 'not exposed'), site.otherSite),
      'about:blank',
    ].map((src) => `<iframe src="${src}" allow="tools"></iframe>`);
    const { send, model } = await open(tool('search', 'top') + ownRegistry('own', 'own registry') + frames.join(''), [
      callAll,
      'Done.',
    ]);
    await send();
    expect(resultsByName(model)).toEqual({
      search: 'top',
      own: 'own registry',
      search_2: 'frame',
      deep: 'nested frame',
      exposed: 'other site',
    });
  });

  const searchFrame = (answer) => site.page(library + register(`{ name: 'search', execute: () => '${answer}' }`));
  const show = (page, id, src) =>
    page.evaluate(
      (id, src) =>
        new Promise((onload) => {
          const frame = document.getElementById(id) ?? document.createElement('iframe');
          Object.assign(frame, { id, src, onload: () => onload() });
          if (!frame.isConnected) document.body.append(frame);
        }),
      id,
      src,
    );

  test('a name never passes to another frame, whichever go, come or load anew', async () => {
    const [first, second, third] = ['first', 'second', 'third'].map(searchFrame);
    const frames = `<iframe id="a" src="${first}"></iframe><iframe id="b" src="${second}"></iframe>`;
    const { send, page, model } = await open(library + frames, Array(4).fill([callAll, 'Done.']).flat());
    const answers = () => send().then(() => resultsByName({ requests: model.requests.slice(-2) }));
    const before = await answers();
    const nameOf = (answer) => Object.keys(before).find((name) => before[name] === answer);
    expect([nameOf('first'), nameOf('second')]).toEqual(['search', 'search_2']);
    await page.$eval('#a', (frame) => frame.remove());
    expect(await answers()).toEqual({ search_2: 'second' });
    await show(page, 'b', second);
    await show(page, 'c', third);
    expect(await answers()).toEqual({ search_2: 'second', search_3: 'third' });
    await page.reload();
    expect(await answers()).toEqual({ search: 'first', search_2: 'second' });
  });

  test("a yes is void once the tool's frame has loaded anew", async () => {
    const frame = site.page(library + register("{ name: 'pay', annotations: { consequentialHint: true } }"));
    const { type, click, texts, page, model } = await open(`${library}<iframe id="a" src="${frame}"></iframe>`, [
      callAll,
      'Sorry.',
    ]);
    await type();
    await expect.poll(() => texts('call-state')).toEqual(['Needs your approval']);
    await show(page, 'a', frame);
    await click('allow');
    await expect.poll(() => model.requests[1]?.results).toMatchObject([{ isError: true }]);
    expect(await page.evaluate('frames[0].runs')).toEqual([]);
  });

  test('a tool that a call registers is in the next request, and a consequential one waits', async () => {
    const later =
      "document.modelContext.registerTool({ name: 'pay', description: 'Pay', annotations: { consequentialHint: true }, execute() {} })";
    const { type, texts } = await open(library + register(`{ name: 'log_in', execute: () => ${later} }`), [
      callAll,
      { calls: [{ name: 'pay' }] },
    ]);
    await type();
    await expect.poll(() => texts('call-state')).toEqual(['Done', 'Needs your approval']);
  });

  test('a destructive tool waits, and the model reads what it throws', async () => {
    const wipe = register(
      "{ name: 'wipe', annotations: { destructiveHint: true }, execute() { throw new Error('It is locked') } }",
    );
    const { type, click, model, runs, texts } = await open(library + CHAT_SCRIPT + wipe, [callAll, 'Sorry.']);
    await type();
    await expect.poll(() => texts('call-state')).toEqual(['Needs your approval']);
    expect(await runs()).toEqual([]);
    await click('allow');
    await expect.poll(() => model.requests[1]?.results).toMatchObject([{ text: 'Error: It is locked' }]);
  });

  test('a declarative form is filled, and awaits the person', async () => {
    const form = '<form toolname="book" tooldescription="Book"><input name="guest"><button>Book</button></form>';
    const { send, texts, page } = await open(library + form, [
      { calls: [{ name: 'book', args: { guest: 'Ada' } }] },
      'Check it.',
    ]);
    await send();
    expect([await texts('call-state'), await page.$eval('input', ({ value }) => value)]).toEqual([
      ['Filled in for you to submit'],
      'Ada',
    ]);
  });

  test("draftForm changes a React form's state, and only the person submits it", async () => {
    const order = { name: 'Ada', size: 'l', gift: true };
    const after = `<script src="${site.page({ type: 'text/javascript', body: REACT_APP })}"></script>`;
    const { send, page, model } = await open(
      `${library}<main></main>`,
      [{ calls: [{ name: 'order', args: order }] }, 'Check it.'],
      { after },
    );
    await expect
      .poll(() => page.evaluate('document.modelContext.getTools().then((all) => all.map(({ name }) => name))'))
      .toEqual(['order']);
    await send();
    expect([model.requests[0].names, model.requests[1].results[0].text]).toEqual([
      ['order'],
      expect.stringContaining('awaits the person'),
    ]);
    expect(await page.evaluate('window.sent')).toBeUndefined();
    await page.click('form button');
    expect(await page.evaluate('window.sent')).toEqual(order);

    const byRegistry =
      "document.modelContext.getTools().then(([tool]) => document.modelContext.executeTool(tool, { name: 'Bo' }))";
    expect(await page.evaluate(byRegistry)).toContain('awaits the person');
    expect(await page.evaluate('[document.querySelector("#name").value, sent.name]')).toEqual(['Bo', 'Ada']);
  });

  test('draftForm needs no registry, leaves out passwords, and holds a form that submits itself', async () => {
    const form = `<form action="/sent" onsubmit="window.sent = true">
      <input name="a" onchange="form.requestSubmit()"><input name="b" onchange="form.submit()">
      <input name="secret" type="password"><input name="email" required></form>`;
    const after =
      "<script>withdraw = pagewire.draftForm(document.forms[0], { name: 'draft', description: 'A form' })</script>";
    const calls = [
      { name: 'draft', args: { secret: 'x' } },
      { name: 'draft', args: { a: '1', b: '2' } },
    ];
    const { send, page, model } = await open(form, [{ calls }, 'Check it.', 'Gone.'], { after, at: site.insecure });
    await send();
    expect(Object.keys(model.requests[0].tools[0].schema.properties)).toEqual(['a', 'b', 'email']);
    expect(model.requests[1].results).toMatchObject([
      { isError: true },
      { text: expect.stringContaining('Still to do, email') },
    ]);
    expect(
      await page.evaluate(
        'withdraw(), [window.sent, document.forms[0].b.value, Object.hasOwn(document.forms[0], "submit")]',
      ),
    ).toEqual([null, '2', false]);
    await send();
    expect(model.requests[2].names).toEqual([]);
  });
});
