import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_RANGE_KEYS, RangeSearch } from '../../src/automation/actions/range-search.js';
import { isSameValue } from '../../src/injected/dom/same-value.js';
import { script } from '../support/pages.js';
import { reactBundle } from '../support/react-bundle.js';
import { check, click, fill, plain, press, referenceOf, select, sharedAgent } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });

const type = (target, value) => ({ do: 'type', target, value });
/** Gives a page `say`, which shows a line. */
const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
const visit = (html) => agent.visit(SAY + html);
const act = async (...steps) => plain(await agent.act(...steps));
const failure = async (...steps) => plain(await agent.failure(...steps));

describe('text', () => {
  test('type adds key by key: at the caret of the focus, and at the end of another field', async () => {
    await visit(`<form onsubmit="say('sent'); return false"><input aria-label="Mail" type="email" value="ana@" onkeydown="keys += event.key"></form>
      <textarea aria-label="Lines">a</textarea><div contenteditable aria-label="Body"><p>One</p><p>Two</p></div>
      <input aria-label="Full" maxlength="1" value="x"><div tabindex="0" onkeydown="keys += event.key">Cell</div>
      <button onclick="say('keys ' + keys)">Show</button>${script(`let keys = ''`)}`);
    const answer = await act(
      type('Mail', 'tea.org'),
      press('Home'),
      type('Mail', 'x.'),
      type('Lines', '\n🍵 é'),
      type('Body', ' more'),
      type('Cell', '7'),
      click('Show'),
    );
    for (const part of ['"x.ana@tea.org"', '"a\\n🍵 é"', '"One\\nTwo more"', 'keys tea.orgHomex.7'])
      expect(answer).toContain(part);
    expect(answer.match(/^Step .*/gm)).toEqual([expect.stringMatching(/^Step 6: .* can't be read back/)]);
    expect(await act(type('Mail', 'a\nb'))).not.toContain('sent');
    expect(await failure(type('Full', 'y'))).toContain('did not keep the value. It has "x".');
    expect(await failure(type('Show', 'a b'))).toContain('takes no text');
  });

  test('many lines go in as a few input events, and a change event, and within the limit of the field', async () => {
    await visit(`<textarea aria-label="Body" oninput="events.push(event.isTrusted)" onchange="log.append('changed ' + value.length + ' ' + events)">old</textarea>
      <textarea aria-label="Short" maxlength="300" onchange="log.append(', cut ' + value.length)"></textarea>
      <div contenteditable aria-label="Rich" style="height:40px;overflow:auto" oninput="log.append(', rich ' + innerText.trim().split('\\n').length)">Old</div>
      <section aria-label="Log" id="log"></section>${script('events = []')}`);
    const text = 'green  tea\n'.repeat(5000);
    const answer = await act(fill('Body', text), fill('Short', text), fill('Rich', text));
    expect(await agent.read({ target: 'Log' })).toContain('changed 55000 true,false, cut 300, rich 5000');
    expect(answer.match(/^Step .{40}/gm)).toEqual(['Step 2: [textbox "Short"] holds another value']);
  });

  test('the note on the focus names an element, or is left out', async () => {
    await visit(`<input aria-label="One" onkeydown="event.key === 'Escape' && blur()"><label>Two <input></label>`);
    expect(await act(press('Escape', 'One'))).not.toContain('focus');
    expect(await act(press('a', 'Two'))).not.toContain('focus');
    expect(await act(press('Tab', 'One'))).toContain('The focus is now on [textbox "Two"].');
  });
});

describe('a value that the page changes later', () => {
  const DAY = `<input aria-label="Day" name="day" value="02/01/2027" onchange="if (value.includes('-')) value = defaultValue">`;

  test.each([
    ['a click', '<button>Book</button>', [click('Book')]],
    ['Enter', '', [press('Enter')]],
    ["a handler's request", '<a href="#" onclick="fetch(this.closest(`form`).action)">Book</a>', [click('Book')]],
    [
      'a list that submits',
      '<select aria-label="Room" onchange="form.requestSubmit()"><option>A<option>B</select>',
      [select('Room', 'B')],
    ],
  ])('is not sent by %s once it is taken back', async (_, more, steps) => {
    const sent = [];
    const action = agent.site.page((request, response) => response.end(`${sent.push(request.url)}`));
    await visit(`<form action="${action}">${DAY}${more}</form>`);
    expect(await failure(fill('Day', '2027-03-31'), ...steps)).toMatch(
      /^Step 2 .*\[textbox "Day"\] has lost the value .* It has "02\/01\/2027"\. So the step was stopped/,
    );
    expect(sent).toEqual([]);
  });

  test("stops the next call's click, but only once", async () => {
    await visit(`${DAY}<button onclick="say('booked')">Book</button>`);
    await act(fill('Day', '2027-03-31'));
    expect(await failure(click('Book'))).not.toContain('booked');
    expect(await act(click('Book'))).toContain('booked');
  });

  test('stops the sending when a later field has reset it, or has drawn it anew', async () => {
    await visit(`<select aria-label="Land" onchange="town.selectedIndex = 0"><option>Peru<option>Chile</select>
      <select id="town" aria-label="Town"><option>None<option>Lima</select><span id="box"><input name="zip" aria-label="Zip"></span>
      <label><input type="checkbox" onchange="box.innerHTML += ''"> Abroad</label><button onclick="say('saved')">Save</button>`);
    const answer = await failure(
      select('Town', 'Lima'),
      fill('Zip', '150'),
      select('Land', 'Chile'),
      check('Abroad'),
      click('Save'),
    );
    expect(answer).toMatch(/^Step 5 .*"Town"\] has lost .* It has "None"\. .*"Zip"\] has lost .* It is empty/);
    expect(answer).not.toContain('saved');
  });

  test('is told if it is another, also when the click leaves the page, and a password is not shown', async () => {
    await visit(`<form action="${agent.site.page('Thanks')}" method="post"><input aria-label="Key" type="password" onblur="value += '!'">
      <input aria-label="Tins" onblur="value = Math.min(value, 10)"><button>Buy</button></form>`);
    const answer = await act(fill('Key', 'hunter2'), fill('Tins', '15'), click('Buy'));
    expect(answer).toMatch(
      /Step 2: \[textbox "Key"\] holds another value.*\nStep 3: \[textbox "Tins"\] .* It has "10"\.\n.*Thanks/s,
    );
    expect(answer).not.toContain('hunter2');
  });

  test('is no alarm for formatting, chips, code boxes, hidden fields, or boxes that are cleared after use', async () => {
    const box = '<input size="1" oninput="nextElementSibling?.focus()">';
    await visit(`<p><input aria-label="Price" onblur="value = '$' + Number(value).toLocaleString('en', { minimumFractionDigits: 2 })">
      <p><input aria-label="Tags" onblur="before(Object.assign(document.createElement('b'), { textContent: value })); value = ''">
      <p>${box.replace('>', ' aria-label="Code" inputmode="numeric">')}${box}${box}
      <p><input id="extra" aria-label="Extra"><label><input type="checkbox" onchange="extra.hidden = true; extra.value = ''"> Plain</label>
      <p><input id="chat" aria-label="Chat" onkeydown="if (event.key === 'Enter') value = ''">
      <button onmousedown="chat.value = ''" onclick="say('posted')">Post</button>
      <p><input type="search" aria-label="Find" onblur="value = ''"><a href="#tea">Result</a><button onclick="say('saved')">Save</button>`);
    const answer = await act(
      fill('Price', '1234.5'),
      fill('Tags', 'green'),
      fill('Code', '471'),
      fill('Extra', 'x'),
      check('Plain'),
      fill('Chat', 'Hello'),
      press('Enter'),
      fill('Chat', 'Again'),
      click('Post'),
      fill('Find', 'tea'),
      click('Result'),
      click('Save'),
    );
    expect(answer).toContain('posted\nsaved');
    expect(answer).not.toMatch(/^Step/m);
  });

  test.each([
    ['5551234', '(555) 123-4', true],
    ['ab1 2cd', 'AB12CD', true],
    ['1234.5', '1.234,50 €', true],
    ['2027-03-31', '03/31/2027', true],
    ['2027-03-04', '04/03/2027', false],
    ['1234', '12.34', false],
    ['12.5', '125', false],
    ['-5', '5', false],
    ['01234', '1234', false],
    ['5 kg', '5 lb', false],
    ['a.b@tea.org', 'ab@tea.org', false],
    ['12345678901234567891', '12345678901234567890', false],
  ])('%s shown as %s is the same value: %s', (given, shown, isSame) => {
    expect(isSameValue(given, shown)).toBe(isSame);
  });
});

describe('sliders and spin buttons', () => {
  test('are set by their keys, and tell where they are if they cannot get there', async () => {
    const widget = (role, name, more) =>
      `<div role="${role}" tabindex="0" aria-label="${name}" aria-valuemin="0" aria-valuenow="0" ${more}>o</div>`;
    await visit(`${widget('slider', 'Budget', 'aria-valuemax="200" data-step="5"')}${widget('spinbutton', 'Tins', 'aria-valuemax="99999"')}
      ${widget('slider', 'Size', 'aria-valuemax="2" aria-valuetext="Small"')}
      <input type="range" aria-label="Heat" step="10">
      ${script(`onkeydown = ({ key, target }) => {
        const by = ({ ArrowUp: 1, ArrowDown: -1 }[key] ?? 0) * (target.dataset.step ?? 1);
        target.ariaValueNow = Math.max(0, Math.min(target.ariaValueMax, Number(target.ariaValueNow) + by));
        if (target.ariaValueText) target.ariaValueText = ['Small', 'Medium', 'Large'][target.ariaValueNow];
      }`)}`);
    expect(await act(fill('Budget', '35'), fill('Tins', '3'), fill('Size', 'large'))).toMatch(/"35".*"3".*"Large"/s);
    expect(await failure(fill('Budget', '52'))).toContain(
      'does not stop at that value, or ignores the arrow keys. It is at 50,',
    );
    expect(await failure(fill('Budget', '201'))).toContain(
      'does not go that far. It is at 50, and goes from 0 to 200.',
    );
    expect(await failure(fill('Tins', '90000'))).toContain('more than 500 key presses');
    expect(await failure(fill('Heat', '55'))).toContain('from 0 to 100, in steps of 10. It is at 50.');
  });

  test('the search reaches every value on the steps of a widget, and else ends beside it', async () => {
    const position = fc.integer({ min: 0, max: 300 });
    const widgets = fc.record({
      start: position,
      goal: position,
      step: fc.constantFrom(0.1, 1, 25),
      page: fc.constantFrom(0, 10, 60),
      arrows: fc.constantFrom(['ArrowUp', 'ArrowDown'], ['ArrowRight', 'ArrowLeft'], ['ArrowLeft', 'ArrowRight']),
      offset: fc.constantFrom(0, 0, 0.3),
    });
    await fc.assert(
      fc.asyncProperty(widgets, async ({ start, goal, step, page, arrows: [raise, lower], offset }) => {
        let [at, presses] = [start, 0];
        const state = () => ({ now: at * step, min: 0, max: 301 * step });
        const search = new RangeSearch(state(), async (key) => {
          presses++;
          at = Math.max(0, Math.min(301, at + ({ [raise]: 1, [lower]: -1, PageUp: page, PageDown: -page }[key] ?? 0)));
          return state();
        });
        expect(await search.moveTo(((goal + offset) * step).toFixed(2))).toBe(offset ? 'missed' : 'reached');
        expect(at).toBe(goal);
        expect(presses).toBeLessThan(MAX_RANGE_KEYS);
      }),
    );
  });
});

describe('menus', () => {
  test("Material UI's slider, menus for several values, late options, and a controlled long text", async () => {
    agent.site.routes.set('/fields.js', reactBundle('test/automation/fixtures/fields.tsx'));
    await agent.visit('<div id="root"></div><script src="/fields.js"></script>');
    const answer = await act(
      fill('Heat', '85'),
      select('Extras', ['Milk', 'Honey']),
      select('Teas', ['Sencha', 'Assam']),
      select('Town', 'Lyon, France'),
      fill('Notes', 'tea\n'.repeat(100)),
      click('Buy'),
    );
    expect(answer).toContain('Ordered 85; Milk,Honey; Sencha,Assam; Lyon, France; 400');
    expect(answer).not.toMatch(/^Step/m);
    expect(await act(select('Teas', 'Keemun'))).toContain('now shows "Sencha, Assam, Keemun".');
    expect(await failure(fill('Town', 'Nowhere'), click('Buy'))).toContain('[combobox "Town"] has lost the value');
  });

  test('a list for several values keeps an option that is chosen already, and a group of buttons is no menu', async () => {
    await visit(`<ul role="listbox" aria-label="Extras" aria-multiselectable="true" onclick="event.target.ariaSelected = event.target.ariaSelected !== 'true'">
      <li role="option" aria-selected="true">Milk<li role="option" aria-selected="true">Lemon<li role="option">Honey</ul>
      <label>Size</label><div><button>Small</button><button>Large</button></div>`);
    expect(await act(select('Extras', ['Milk', 'Honey']))).toContain('now shows "Milk, Lemon, Honey".');
    expect(await failure(select('Size', 'Large'))).toContain('No option of that name is shown');
  });

  test('a menu with no roles is opened, and is checked by what it then shows', async () => {
    await visit(`<label>Tea</label><div tabindex="0" style="position:relative;width:200px"><span id="shown">Choose</span>
      <ul id="menu" hidden style="position:absolute;top:100%;margin:0;background:white"></ul></div><p>Keemun</p>
      ${script(`document.onclick = ({ target }) => {
        if (target.localName === 'li' && target.textContent !== 'Sold out') shown.textContent = target.textContent;
        menu.hidden = !menu.hidden;
        menu.innerHTML = '';
        if (!menu.hidden) setTimeout(() => menu.innerHTML = '<li>Assam<li>Keemun<li>Sold out', 100);
      }`)}`);
    await act(select('Tea', 'Keemun'));
    expect(await failure(select('Tea', 'Sold out'))).toMatch(
      /The option was clicked, but .* did not keep the value. It has "Keemun"/,
    );
  });
});

describe('a form as applications make them', () => {
  test('type goes to the end of a field that the page has focused, unless a step has moved the caret', async () => {
    await visit(
      `<textarea id="it" aria-label="Page">old</textarea>${script('it.focus(); it.setSelectionRange(0, 0)')}`,
    );
    expect(await act(type('Page', ' end'), press('Home'), type('Page', 'start '))).toContain('value="start old end"');
  });

  test('a list that adds its choice to the page and resets itself has taken it', async () => {
    await visit(`<select aria-label="Add filter" onchange="say(value); selectedOptions[0].disabled = true; value = ''">
      <option><option>Tracker</select><button onclick="say('applied')">Apply</button>`);
    expect(await act(select('Add filter', 'Tracker'), click('Apply'))).toMatch(/^All 2 steps are done\.\n\n.*applied/s);
  });

  test("a button's reference outlasts a redrawing of its form, which has hidden fields", async () => {
    await visit(`<form onsubmit="say('sent'); return false"><input type="hidden"><input type="hidden">
      <div id="box">Files <a href="#" onclick="box.innerHTML = 'prices.csv'">Attach</a></div><input type="submit" value="Create"></form>`);
    const create = referenceOf(await agent.read(), 'button "Create"');
    expect(await act(click('Attach'), click(create))).toContain('sent');
  });

  test('an editor with a link in it does not read as empty', async () => {
    await visit('<div contenteditable aria-label="Query"><a href="#">select</a> 1</div>');
    expect(plain(await agent.read())).toBe('[textbox "Query" value follows] [link "select"] 1');
  });

  test('a message that one region still shows is not told as gone', async () => {
    await visit(`<p id="a" role="alert"></p><p id="b" role="status"></p>
      <button onclick="a.textContent = b.textContent = 'Saved'; setTimeout(() => b.textContent = '', 300)">Save</button>`);
    expect(await act(click('Save'))).toMatch(/^Done\.\n\nNew or changed:\nSaved/);
  });

  test('a name that has lost its ending is suggested', async () => {
    await visit('<a href="#">Edit this page</a>');
    expect(await failure(click('Edit this page [e]'))).toMatch(/failed\..*:\n- \[link "Edit this page"\]/);
  });
});
