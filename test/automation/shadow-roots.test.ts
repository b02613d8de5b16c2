import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { scratchFolder } from '../support/temporary-folder.js';
import {
  check,
  click,
  drag,
  fill,
  plain,
  press,
  referenceOf,
  STILL_PAGES,
  select,
  sharedAgent,
  upload,
  wait,
} from './steps.js';

const folder = scratchFolder();
const agent = sharedAgent(['--allow-upload', folder], STILL_PAGES);

const closed = (html) => `<template shadowrootmode="closed">${html}</template>`;
const HELPERS = `<p id="out"></p>${script(`
  const say = (text) => out.append(text + ';');
  const shut = (host, html) => Object.assign(host.attachShadow({ mode: 'closed' }), { innerHTML: html });
  const define = (name, setUp) => customElements.define(name, class extends HTMLElement { constructor() { super(); setUp(this); } });`)}`;
/** Enough HTML that the elements are counted before it is searched. */
const BULK = `<div hidden>${'<i>filler</i>'.repeat(6000)}</div>`;

async function readingOf(html) {
  await agent.visit(HELPERS + html);
  return plain(await agent.read());
}

describe('closed shadow roots', () => {
  test('are read in place, and those of the browser are not', async () => {
    const reading =
      await readingOf(`<h1>Draft</h1><send-bar><b slot="price">£3</b>now<i slot="none">unslotted</i></send-bar>
      <div>${closed(`Outer <span>${closed('inner <slot></slot>')}slotted</span>`)}never shown</div>
      <div id="plain"></div><input aria-label="Day" type="date"><details><summary>More</summary>folded</details>
      <label for="to"><span>${closed('Recipient')}</span></label><input id="to">
      <button>Delete <span>${closed('<style>b {}</style>Ana')}</span></button>
      <div>${closed('<iframe srcdoc="Framed"></iframe><span onclick="0">Tap</span>')}</div>
      ${script(`define('send-bar', (host) => shut(host, '<p>Postage is <slot name="price"></slot>.</p><button>Send <slot></slot></button>'));
        shut(plain, 'Only text'); // <template shadowrootmode="closed">`)}`);
    expect(reading.replace(/\s+/g, ' ')).toBe(
      '# Draft Postage is £3. [button "Send now"] Outer inner slotted Only text [textbox "Day" type=date] [button "More" collapsed] ' +
        '[textbox "Recipient"] [button "Delete Ana"] Framed [generic "Tap"]',
    );
  });

  test('have controls that work', async () => {
    writeFileSync(join(folder, 'label.txt'), 'tea');
    const reading = await readingOf(
      `<div id="outer"><b slot="send">Send</b>Keep</div>${script(`
      const root = shut(shut(outer, '<p><slot name="send" slot="send"></slot><slot></slot></p>').firstChild, \`
        <label>Guest <input onkeydown="event.key === 'Enter' && say(value)"></label>
        <label>PIN <input type="password" oninput="value.length === 4 && (title = value)"></label>
        <label><input type="checkbox"> Wrap</label> <select aria-label="Blend"><option>Assam<option>Keemun</select>
        <button onclick="say('sent')"><slot name="send"></slot></button> <button onclick="say('kept')"><slot></slot></button>
        <input type="file" aria-label="Label" onchange="say(files[0].name)"> <u>Listener</u>
        <div draggable="true">Tin</div><div ondragover="event.preventDefault()" ondrop="say('dropped')">Basket</div>\`);
      root.querySelector('u').addEventListener('click', () => say('heard'));`)}`,
    );
    expect(reading).toContain('[generic "Listener"]');
    await agent.act(
      fill('Guest', 'Zoë'),
      press('Enter'),
      fill('PIN', '1234'),
      check('Wrap'),
      select('Blend', 'Keemun'),
      click('Send'),
      click('Keep'),
      press('Enter', 'Keep'),
      upload('Label', join(folder, 'label.txt')),
      click('Listener'),
      drag('Tin', 'Basket'),
    );
    const after = plain(await agent.read());
    expect(after).toContain('Zoë;sent;kept;kept;label.txt;heard;dropped;');
    for (const part of ['"PIN" password filled', '"Wrap" checked', 'value="Keemun"']) expect(after).toContain(part);
  });

  test('keep a click from an element that covers its target, or that has become another', async () => {
    await readingOf(
      `<div>${closed(`<p style="position:relative"><button onclick="say('paid')">Pay</button>
      <span style="position:absolute;inset:0">Wait</span></p>
      <button onpointerdown="textContent = 'Delete all'" onclick="say('deleted')">Archive</button>`)}</div>`,
    );
    expect(await agent.failure(click('Pay'))).toMatch(/covered by .*Wait/);
    await agent.failure(click(referenceOf(await agent.read(), 'button "Archive"')));
    expect(await agent.read()).not.toMatch(/paid|deleted/);
  });

  test.each([
    ['small', ''],
    ['large', BULK],
  ])('that come later are found by the next step on a %s page', async (_, bulk) => {
    await readingOf(
      `${bulk}<div id="old"></div><button onclick="first()">First</button>${script(`
      const first = () => shut(old, '<button onclick="second()">Second</button>');
      const second = () => {
        const host = document.createElement('div');
        old.replaceWith(host);
        shut(host, '<input aria-label="Third">').firstChild.focus();
      };`)}`,
    );
    await agent.read();
    await agent.act(click('First'), click('Second'), fill(undefined, 'typed'), wait('Third'));
    expect(plain(await agent.read())).toContain('[textbox "Third" value="typed"]');
  });

  test('have their revealed passwords masked in a screenshot, also before any reading', async () => {
    const pictureOf = async (value, autocomplete) => {
      await agent.visit(`<div>${closed(`<input autocomplete="${autocomplete}" value="${value}">`)}</div>`);
      return (await agent.call('webmcp_screenshot')).content.find(({ type }) => type === 'image').data;
    };
    const masked = await pictureOf('hunter2', 'current-password');
    expect(await pictureOf('swordfish', 'current-password')).toBe(masked);
    expect(await pictureOf('swordfish', 'off')).not.toBe(masked);
  });
});

describe('ElementInternals', () => {
  const TOGGLE = (keep, internals) => `class extends HTMLElement {
    static formAssociated = true; ${keep} = this.attachInternals();
    connectedCallback() {
      Object.assign(${internals}, { role: 'switch', ariaChecked: 'false', ariaLabel: this.dataset.name });
      this.onclick = () => { ${internals}.ariaChecked = ${internals}.ariaChecked === 'false'; };
    } }`;
  const ELEMENTS = `<style>tea-switch, tea-private { display: inline-block; width: 20px; height: 20px }</style>${script(`
    customElements.define('tea-switch', ${TOGGLE('internals', 'this.internals')});
    customElements.define('tea-private', ${TOGGLE('#i', 'this.#i')});`)}`;

  test('give roles, names and states, which stay current', async () => {
    const reading = await readingOf(`${ELEMENTS}<label>Milk <tea-switch></tea-switch></label>
      <tea-private data-name="Sugar\u0001"></tea-private><tea-switch role="checkbox" aria-label="Honey" data-name="No"></tea-switch>
      <fieldset disabled><label for="ice">Ice</label><tea-private id="ice"></tea-private></fieldset>
      <div>${closed('<tea-private data-name="Lemon" style="display:block;height:20px"></tea-private>')}</div>
      <button onclick="this.insertAdjacentHTML('afterend', '<tea-private data-name=Mint></tea-private>')">More</button>`);
    expect(reading.match(/\[.*?\]/g).join(' ')).toBe(
      '[switch "Milk"] [switch "Sugar"] [checkbox "Honey"] [switch "Ice" disabled] [switch "Lemon"] [button "More"]',
    );
    await agent.act(check('Milk'), check('Lemon'), click('More'), check('switch "Mint"'));
    expect(plain(await agent.read()).match(/\w+(?=" checked)/g)).toEqual(['Milk', 'Lemon', 'Mint']);
    expect(await agent.failure(click('Ice'))).toContain('disabled');
  });

  test('give a role also when the page has kept no reference to them', async () => {
    const reading = await readingOf(
      `<tea-button>Brew</tea-button> <tea-button title="Close">×</tea-button>${script(`
      customElements.define('tea-button', class extends HTMLElement {
        constructor() { super(); Object.assign(this.attachInternals(), { role: 'button', ariaLabel: this.title }); } });
      // Short-lived objects make the engine collect the wrappers of the internals.
      for (let count = 0; count < 1e6; count++) window.garbage = [count, {}];`)}`,
    );
    expect(reading).toBe('[button "Brew"] [button "Close"]');
  });
});
