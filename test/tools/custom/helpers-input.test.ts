import { expect, test } from 'vitest';
import { toolBench } from './support.js';

const bench = toolBench();
const { visit, run, failure } = bench;

/** A page that keeps, in `seen`, what `describe` makes of each trusted event of these types. */
const recording = (types, describe, html) =>
  `${html}<script>seen = []; for (const type of ${JSON.stringify(types)})
    addEventListener(type, (event) => event.isTrusted && seen.push((${describe})(event)), true)</script>`;

test('click waits for the one visible match, scrolls to it and clicks its middle', async () => {
  await visit(
    recording(
      ['click'],
      ({ target, offsetX, offsetY }) => `${target.id} ${Math.round(offsetX)} ${Math.round(offsetY)}`,
      `<button class=go hidden>Twin</button><p style="height:3000px"></p>
      <button class=go id=late disabled style="width:200px;height:80px;border:0">Go</button>`,
    ),
  );
  const seen = await run(async () => {
    await js(() => void setTimeout(() => document.querySelector('#late').removeAttribute('disabled'), 200));
    return [typeof (await click('.go')), await js('seen')];
  });
  expect(seen).toEqual(['undefined', ['late 100 40']]);
});

test('click takes buttons, counts and points', async () => {
  await visit(
    recording(
      ['mousedown', 'dblclick'],
      ({ type, button, buttons, detail }) => `${type} ${button} ${buttons} ${detail}`,
      '<div id=pad style="height:200px" oncontextmenu="return false"></div>',
    ),
  );
  const seen = await run(async () => {
    await click('#pad', { button: 'right' });
    await click('#pad', { clickCount: 2 });
    await click({ x: 50, y: 50 }, { button: 'middle' });
    return js('seen');
  });
  expect(seen).toEqual(['mousedown 2 2 1', 'mousedown 0 1 1', 'mousedown 0 1 2', 'dblclick 0 0 2', 'mousedown 1 4 1']);
});

test('click and fillInput take the nodes of a snapshot, in shadow roots and frames too', async () => {
  await visit(`<div role=grid><div role=row><div role=gridcell aria-label="May 4" style="display:grid">
    <button onclick="document.title += 'cell '">4</button></div></div></div>
    <p id=host></p><iframe srcdoc="<button onclick=&quot;parent.document.title += ' frame'&quot;>In</button>"></iframe>
    <script>field = document.createElement('input'); field.ariaLabel = 'Origin'; host.attachShadow({ mode: 'open' }).append(field)</script>`);
  const result = await run(async () => {
    const { nodes } = await accessibilitySnapshot();
    await click(nodes.find(({ role }) => role === 'gridcell'));
    await fillInput(
      nodes.find(({ role, name }) => role === 'textbox' && name === 'Origin'),
      'LIS',
    );
    const { result } = await cdp('Runtime.evaluate', { expression: 'frames[0].document.querySelector("button")' });
    await click((await cdp('DOM.describeNode', { objectId: result.objectId })).node);
    return js('[document.title, field.value]');
  });
  expect(result).toEqual(['cell frame', 'LIS']);
});

test('click is content with an element that goes at the press', async () => {
  await visit(`<div id=item onmousedown="this.remove(); document.title = 'chosen'">Tea</div>`);
  expect(await run(() => click('#item').then(() => js('document.title')))).toBe('chosen');
});

test('click says why it could not', async () => {
  await visit(`<a href=#>One</a><a href=#>Two</a><button id=off disabled>Off</button><button id=under>Under</button>
    <div role=dialog aria-label=Cookies style="position:fixed;inset:0"></div>`);
  const messages = await run(async () => {
    const messages = [];
    const soon = { timeoutSec: 0.1 };
    for (const args of [
      ['a'],
      ['#none', soon],
      ['#off', soon],
      ['#under', soon],
      ['a['],
      [{ backendNodeId: 99999 }, soon],
      ['a', { force: true }],
      ['a', { button: 'back' }],
      ['a', { clickCount: 101 }],
      [{ x: 1 }],
      [''],
    ])
      await click(...args).catch(({ message }) => messages.push(message));
    return messages;
  });
  expect(messages).toEqual(
    [
      /^click: selector "a" matches 2 visible elements/,
      /^click: selector "#none" was not actionable within 0.1s. No element matches it/,
      /"Off".* is disabled/,
      /is covered by .*"Cookies"/,
      /^click: selector "a\[" is not valid CSS/,
      /backend node 99999 was not actionable/,
      /unknown option: force/,
      /button must be one of left, right, middle/,
      /clickCount is over the limit of 100/,
      /y must be a finite number/,
      /must be a CSS selector/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a form that awaits the person is not sent by click or pressKey', async () => {
  await visit(`<form toolname=pay tooldescription=Pay onsubmit="document.title = 'sent'; return false">
    <input name=sum><button>Pay</button></form>`);
  expect(await failure(() => click('button'))).toContain('awaits the person');
  expect(await failure(() => fillInput('input', '5').then(() => pressKey('Enter')))).toContain('awaits the person');
  expect(await run(() => js('document.title'))).toBe('');
});

test('fillInput clears, presses each key, and tells the page', async () => {
  await visit(
    recording(
      ['keydown'],
      ({ key }) => key,
      `<input id=a value=old onchange="this.title = this.value"><input id=b type=password>
      <textarea></textarea><div contenteditable>was</div><input id=locked readonly>`,
    ),
  );
  const result = await run(async () => {
    await fillInput('#a', 'Aé!');
    const first = await js('[[...seen], a.title]');
    await fillInput('#b', 'se');
    await fillInput('#b', 'cret', { clearFirst: false });
    await fillInput('textarea', 'one\ntwo 🍵');
    await fillInput('div', 'is');
    return [
      first,
      await js(() =>
        [...document.querySelectorAll('#a, #b, textarea, div')].map((each) => each.value ?? each.textContent),
      ),
    ];
  });
  expect(result).toEqual([
    [['Backspace', 'A', 'é', '!'], 'Aé!'],
    ['Aé!', 'secret', 'one\ntwo 🍵', 'is'],
  ]);
  expect(await failure(() => fillInput('#locked', 'x', { timeoutSec: 0 }))).toMatch(/was not editable.*read-only/);
  expect(await failure(() => fillInput('#a', 5))).toBe('fillInput: text must be a string.');
});

test('typeText inserts text without keys', async () => {
  await visit(recording(['keydown', 'input'], ({ type }) => type, '<input>'));
  const result = await run(async () => {
    await click('input');
    await typeText('green tea');
    return js('[document.activeElement.value, seen]');
  });
  expect(result).toEqual(['green tea', ['input']]);
});

test('pressKey takes names, characters, and modifiers in three forms', async () => {
  await visit(
    recording(
      ['keydown'],
      (event) => [event.key, ...['Alt', 'Control', 'Shift'].filter((name) => event.getModifierState(name))].join(' '),
      '<input>',
    ),
  );
  const result = await run(async () => {
    await click('input');
    await pressKey('x');
    await pressKey('a', { ctrl: true, alt: false });
    await pressKey('1', ['shift']);
    await pressKey('b', 8);
    await pressKey('+');
    await pressKey(' ');
    await pressKey('esc');
    return js('[document.activeElement.value, seen]');
  });
  expect(result).toEqual(['!B+ ', ['x', 'a Control', '! Shift', 'B Shift', '+', ' ', 'Escape']]);
  expect(await failure(() => pressKey('Launch'))).toContain('"Launch" is no key');
  expect(await failure(() => pressKey('a', ['Hyper']))).toContain('unknown modifier: Hyper');
});

test('scroll turns the wheel at a point, by default upwards', async () => {
  await visit(recording(['wheel'], ({ deltaX, deltaY }) => [deltaX, deltaY], '<p style="height:5000px;width:5000px">'));
  const seen = await run(async () => {
    await scroll(50, 50, 500, 40);
    while ((await pageInfo()).scroll.y < 500) await waitMs(20);
    await scroll(50, 50);
    while ((await pageInfo()).scroll.y > 200) await waitMs(20);
    return js('seen');
  });
  expect(seen).toEqual([
    [40, 500],
    [0, -300],
  ]);
});

test('a form is filled and sent, and its answer is read in the next document, on another site', async () => {
  const receipt = bench.site.page(
    ({ url }, response) => response.end(`<!doctype html><h1 id=receipt>${url.split('=')[1]}</h1>`),
    bench.site.otherSite,
  );
  await visit(`<h1>Order</h1><form action="${receipt}"><input name=guest></form>`);
  const heading = await run(async () => {
    await fillInput('input', 'Ana\n');
    await click('#receipt');
    return js(() => document.querySelector('h1').textContent);
  });
  expect(heading).toBe('Ana');
});
