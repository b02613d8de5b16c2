// Screenshots of an element, of the whole page, and with labels.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { splitRows } from '../../src/automation/screenshots/rects.js';
import { withLimits } from '../support/limits.js';
import { script } from '../support/pages.js';
import { findColors, pointOf, screenshot } from './pictures.js';
import { click, scroll, sharedAgent } from './steps.js';

// Frames of 127.0.0.1 are in another process, and those of intranet.test are not allowed.
const agent = sharedAgent(['--allow-site', 'localhost', '--allow-site', '127.0.0.1', '--page-access', 'debug'], {
  reusesTab: true,
  env: withLimits({ MAX_SCREENSHOT_TILES: 2, MAX_SCREENSHOT_SIDE: 800 }),
});

const gap = (height) => `<div style="height:${height}px"></div>`;
const tile = (name, color, style = '') =>
  `<button aria-label="${name}" onclick="this.after('${name} was hit')" style="display:block;border:0;width:120px;height:60px;background:${color};${style}"></button>`;
const frame = (html, origin) => `<iframe src="${agent.site.page(html, origin)}"></iframe>`;
const near = (value) => expect.toSatisfy((given) => Math.abs(given - value) <= 4, `near ${value}`);
const REPORT = `<button style="position:fixed;top:0;right:0" onclick="this.after('State ' + state())">State</button>`;

describe('of an element', () => {
  test('it is found below the window, in a scroller and in frames, and all is scrolled back', async () => {
    const { otherSite } = agent.site;
    await agent.visit(`${REPORT}${script('state = () => [scrollY, box.scrollTop]')}${tile('Top', 'red', 'margin:50px')}
      <div id="box" style="height:100px;overflow:auto">${gap(300)}${tile('Deep', 'lime')}<p style="height:400px;background:blue"></div>
      ${gap(1500)}${tile('Low', 'blue')}${frame(gap(400) + frame(gap(200) + tile('Nested', 'red')), otherSite)}`);
    const shots = [];
    for (const target of ['Top', 'Deep', 'Low', 'Nested', 'css=p']) shots.push(await screenshot(agent, { target }));
    const [top, deep, , , clipped] = shots;
    expect(top.text).toMatch(/Only \[e\d+ button "Top"\], 120 by 60 CSS pixels/);
    expect(deep.text).toContain('scrolled into view, and back');
    expect(clipped.text).toMatch(
      /by 400 CSS pixels\.\nOnly \d+ by 100 of that is shown: div#box clips it at the top and bottom.* up or down/,
    );
    const whole = { x: near(0), y: near(0), width: near(120), height: near(60) };
    const answer = await agent.act(click(pointOf(top, { x: 0, y: 0, width: 120, height: 60 })), click('State'));
    expect(answer).toContain('Top was hit');
    expect(answer).toContain('State 0,0');
    expect(shots.slice(0, 4)).toMatchObject(Array(4).fill({ width: 120, height: 60 }));
    expect(await findColors(agent, ...shots)).toMatchObject([
      { red: whole },
      { green: whole },
      { blue: whole },
      { red: whole },
      { blue: { y: near(0), width: near(clipped.width) } },
    ]);
  });

  test('one that is larger than the window is shown whole', async () => {
    await agent.visit(
      `<nav style="position:fixed;top:600px;width:100%;height:40px;background:lime"></nav>${gap(500)}<main style="width:400px;margin:auto">${tile('A', 'red')}${gap(1480)}${tile('B', 'blue', 'margin-left:280px')}</main>`,
    );
    const shot = await screenshot(agent, { target: 'main' });
    const [colors] = await findColors(agent, shot);
    expect(colors).toMatchObject({
      red: { x: near(0), y: near(0), width: near(60) },
      blue: { x: near(140), y: near(770), width: near(60) },
    });
    expect([colors.green, shot.text]).toEqual([
      undefined,
      expect.stringContaining('A fixed bar that would lie across it'),
    ]);
  });

  test('what a step has scrolled into view in a container is in the next picture, with a label beside the text', async () => {
    await agent.visit(
      `<div style="width:300px;overflow:auto"><main style="width:600px"><b style="display:block;margin-left:340px">Some text above</b>${tile('Far', 'red', 'margin-left:340px')}`,
    );
    expect((await screenshot(agent, { target: 'main' })).text).toContain('div clips it at the right');
    await agent.act(scroll('css=main', 'right'));
    const [{ red, label }] = await findColors(agent, await screenshot(agent, { target: 'main', labels: true }));
    expect(label.right).toBeGreaterThan(red.right + 10);
  });

  test('a target that is hidden, missing or given with full is an error', async () => {
    await agent.visit('<p hidden>Secret</p><h1>Teas</h1>');
    for (const [input, words] of [
      [{ target: 'css=p' }, 'is hidden'],
      [{ target: 'Coffees' }, 'no part with that name'],
      [{ target: 'Teas', full: true }, 'not both'],
    ])
      expect(await screenshot(agent, input)).toMatchObject({ isError: true, text: expect.stringContaining(words) });
  });
});

describe('of the whole page', () => {
  test('a scrolled page is one picture, whose pixels lead to points, and keeps its scroll bars', async () => {
    const html = `${REPORT}${tile('Top', 'red')}${gap(1000)}${tile('Middle', 'lime')}${gap(1000)}${tile('End', 'blue')}
      <div id="box" style="height:20px;overflow:auto">${gap(50)}</div>${script(`scrollTo(0, 700);
        const measure = () => [scrollY, document.body.clientWidth, box.clientWidth].join(), before = measure();
        state = () => measure() === before`)}`;
    await agent.visit(html);
    const shot = await screenshot(agent, { full: true });
    expect(shot.pictures).toHaveLength(1);
    expect(await agent.act(click('State'))).toContain('State true');
    const [colors] = await findColors(agent, shot);
    expect(Object.keys(colors)).toEqual(['red', 'green', 'blue']);
    expect(await agent.act(click(pointOf(shot, colors.green)))).toContain('Middle was hit');
  });

  test('a long page comes in tiles up to a limit, also from right to left', async () => {
    await agent.visit(
      `<html dir="rtl"><div style="width:2000px">${tile('A', 'red', 'margin-right:auto')}${gap(4000)}${tile('B', 'blue')}${gap(9000)}${tile('C', 'lime')}`,
    );
    const { pictures, text, width } = await screenshot(agent, { full: true });
    expect(text).toMatch(/in 2 pictures from the top[\s\S]*over the limit[\s\S]* in picture 2/);
    expect(await findColors(agent, ...pictures)).toEqual([
      { red: expect.objectContaining({ x: near(0) }) },
      { blue: expect.objectContaining({ right: near(width - 3) }) },
    ]);
  });

  test('tiles leave no gap, and do not overlap', () => {
    const [offset, size] = [fc.integer({ min: -9999, max: 9999 }), fc.integer({ min: 9, max: 99_999 })];
    fc.assert(
      fc.property(offset, size, fc.integer({ min: 1, max: 9 }), (y, height, count) => {
        const rows = splitRows({ x: 0, y, width: 1, height }, count);
        expect(rows.map((row) => row.y - y).concat(height)).toEqual([0, ...rows.map((row) => row.y + row.height - y)]);
      }),
    );
  });
});

test('labels are the references of the controls that can be seen, and the page observes nothing of them', async () => {
  const { site } = agent;
  await agent.visit({
    headers: {
      'content-security-policy':
        "default-src 'none'; connect-src 'self'; frame-src *; script-src 'unsafe-inline'; style-src 'unsafe-inline'",
    },
    body: `${REPORT}${tile('Near', 'white')}<p id="first">${frame(tile('Far', 'lime', 'margin:40px') + gap(300) + tile('Scrolled away', 'white'), site.otherSite)}</p>
      ${frame(tile('Forbidden', 'white'), site.insecure)}${tile('Covered', 'white')}<div style="position:relative;top:-60px;height:60px;background:white"></div>
      ${gap(1000)}${tile('Low', 'white')}${frame(frame(tile('Not drawn', 'white')), site.otherSite)}
      ${script(`let changes = 0; state = () => changes; onload = () =>
        new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true })`)}`,
  });
  const [labelled, later] = [await screenshot(agent, { labels: true }), await screenshot(agent)];
  expect(labelled.text).toContain('The labels (3)');
  const { text } = await screenshot(agent, { labels: true, full: true });
  expect(text).toMatch(/another origin is blank[\s\S]*The labels \(4\) are references for webmcp_act\.\n/);
  const inFrame = await screenshot(agent, { labels: true, target: 'css=#first' });
  const [{ green, label }, ...ofWindow] = await findColors(agent, inFrame, labelled, later);
  expect(ofWindow.map((colors) => 'label' in colors)).toEqual([true, false]);
  expect(label).toMatchObject({ x: near(green.x), y: near(green.y - 14) });
  expect(await agent.act(click('State'))).toContain('State 0');
});

test('revealed passwords and forbidden frames are masked in every kind of picture', async () => {
  const { site } = agent;
  const field = (color) =>
    `<input autocomplete="current-password" value="hunter2" style="width:200px;height:80px;background:${color}">`;
  const forbidden = frame('<body style="background:red">', site.insecure);
  const secrets = `${field('red')}${forbidden}${frame(field('red'))}${tile('Shown', 'lime')}`;
  await agent.visit(
    `<main>${secrets}${frame(field('red'), site.otherSite)}${gap(1500)}<aside>${secrets}</aside></main>`,
  );
  const pictures = [];
  for (const input of [{ labels: true }, { full: true, labels: true }, { target: 'css=aside' }, { target: 'main' }])
    pictures.push(...(await screenshot(agent, input)).pictures);
  const own = [
    await screenshot(agent, { target: 'css=aside > input' }),
    await screenshot(agent, { target: 'css=aside > input + iframe' }),
  ];
  const colors = await findColors(agent, ...pictures, ...own);
  expect(colors.map(({ label, ...others }) => Object.keys(others))).toEqual([...Array(4).fill(['green']), [], []]);
});

test('no picture is given of a page that makes a revealed password or a forbidden frame anew as it is resized', async () => {
  const field = '<input value="hunter2" style="background:red">';
  for (const [first, later] of [
    [field.replace('>', ' autocomplete="current-password">'), field],
    ['', frame('', agent.site.insecure)],
  ]) {
    await agent.visit(
      `<p id="box">${first}</p>${gap(1000)}${script(`onresize = () => { box.innerHTML = ${JSON.stringify(later)} }`)}`,
    );
    expect(await screenshot(agent, { full: true })).toMatchObject({
      isError: true,
      pictures: [],
      text: expect.stringContaining('kept replacing'),
    });
    expect(await findColors(agent, await screenshot(agent))).toEqual([{}]);
  }
});
